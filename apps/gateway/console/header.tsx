import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { token } from './data/api.js';
import { refresh } from './data/live.js';
import { groupLink, type Route } from './data/route.js';
import { short } from './parts/format.js';

interface Props {
  route: Route;
  failures: number;
  live: boolean;
}

export function Header({ route, failures, live }: Props): JSX.Element {
  const current = (view: Route['view']): 'page' | undefined =>
    route.view === view ? 'page' : undefined;
  const signOut = (): void => {
    token.clear();
    refresh();
  };
  return (
    <header class="top">
      <Brand />
      <nav aria-label="Views">
        <a href="#overview" aria-current={current('overview')}>
          Overview
        </a>
        <a href="#failures" aria-current={current('failures')}>
          Failures {failures > 0 && <span class="badge blocked">{short(failures)}</span>}
        </a>
      </nav>
      <Search />
      <span class={live ? 'pulse' : 'pulse off'}>{live ? 'Live' : 'Offline'}</span>
      {token.get() && <button onClick={signOut}>Sign out</button>}
    </header>
  );
}

export function Brand(): JSX.Element {
  return (
    <span class="brand">
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <rect width="24" height="24" rx="6" />
        <path d="M6 8h12M6 12h7M6 16h10" />
      </svg>
      Waybill
    </span>
  );
}

function Search(): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focusOnSlash = (event: KeyboardEvent): void => {
      if (event.key !== '/' || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      input.current?.focus();
      input.current?.select();
    };
    addEventListener('keydown', focusOnSlash);
    return () => removeEventListener('keydown', focusOnSlash);
  }, []);
  const search = (event: Event): void => {
    event.preventDefault();
    const group = input.current?.value.trim();
    if (group) location.hash = groupLink(group);
  };
  return (
    <form role="search" onSubmit={search}>
      <input
        ref={input}
        type="search"
        aria-label="Find a group"
        placeholder="Find a group by its key"
        maxLength={1000}
        spellcheck={false}
      />
      <kbd aria-hidden="true">/</kbd>
    </form>
  );
}
