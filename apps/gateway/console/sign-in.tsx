import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { token, type ApiError } from './data/api.js';
import { refresh } from './data/live.js';
import { Brand } from './header.js';
import { Alert } from './parts/parts.js';

export function SignIn({ refusal }: { refusal: ApiError }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState('');
  useEffect(() => input.current?.focus(), []);
  const submit = (event: Event): void => {
    event.preventDefault();
    token.set(text.trim().replace(/^Bearer +/i, ''));
    refresh();
  };
  return (
    <main class="sign-in">
      <form class="card" onSubmit={submit}>
        <Brand />
        <label for="token">
          Paste an access token with the <code>ops</code> scope. It stays in this tab.
        </label>
        <input
          ref={input}
          id="token"
          type="password"
          autocomplete="off"
          required
          pattern="[ -~]+"
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        {(token.get() !== null || refusal.status === 403) && <Alert>{refusal.message}</Alert>}
        <button class="primary">Open the console</button>
      </form>
    </main>
  );
}
