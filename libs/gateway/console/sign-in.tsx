import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { token } from './data/api.js';
import { Brand } from './header.js';
import type { ApiError } from './model/reading.js';
import { Alert } from './parts/parts.js';

/** The gateway's reasons, most of them its JWT library's, in the words of someone who pasted a token. */
const REASONS: [RegExp, string][] = [
  [/has expired/, 'It has expired, so get a new one.'],
  [/signature|no applicable key|"alg"/, 'It is not signed with a key that this gateway trusts.'],
  [
    /Invalid|is invalid|^Send a token/,
    'It is not a JWT, which has three parts with dots between them.',
  ],
];

interface Props {
  /** Undefined after signing out. */
  refusal?: ApiError;
  onSent: () => void;
}

export function SignIn({ refusal, onSent }: Props): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState('');
  // The refusal that was showing when a token was last sent, which says nothing about that one.
  const [answered, setAnswered] = useState<ApiError>();
  const reason = REASONS.find(([pattern]) => pattern.test(refusal?.message ?? ''))?.[1];
  useEffect(() => input.current?.focus(), []);
  const submit = (event: Event): void => {
    event.preventDefault();
    // As it is copied from a header, a JSON answer or a wrapped line. A header takes only ASCII.
    const pasted = text.replace(/^\W*(Authorization: *)?Bearer /i, '').replaceAll(/[\s"']/g, '');
    token.set(encodeURIComponent(pasted.toWellFormed()));
    setAnswered(refusal);
    onSent();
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
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        {refusal && refusal !== answered && (token.get() !== null || refusal.status === 403) && (
          <Alert>{reason ? `The token was refused. ${reason}` : refusal.message}</Alert>
        )}
        <button class="primary">Open the console</button>
      </form>
    </main>
  );
}
