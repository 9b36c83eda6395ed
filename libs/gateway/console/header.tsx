import type { JSX } from 'preact';
import { token } from './data/api.js';
import type { Route } from './data/route.js';
import { useSystem } from './data/system.js';
import { Search } from './history/search.js';
import { countOf, totalOf } from './model/service.js';
import type { System } from './model/system.js';
import { figure, short } from './parts/format.js';

const STATES: Record<System['state'], string> = {
  connecting: 'Connecting',
  live: 'Live',
  delayed: 'Delayed',
  degraded: 'Degraded',
  outage: 'Outage',
};

export function Header({ route, onSignOut }: { route: Route; onSignOut: () => void }): JSX.Element {
  const { state } = useSystem();
  const current = (view: Route['view']): 'page' | undefined =>
    route.view === view ? 'page' : undefined;
  return (
    <header class="top">
      <Brand />
      <nav aria-label="Views">
        <a href="#overview" aria-current={current('overview')}>
          Overview
        </a>
        <a href="#failures" aria-current={current('failures')}>
          Failures <FailureCount />
        </a>
      </nav>
      <Search />
      <span class={`pulse ${state}`} role="status" aria-label="State">
        {STATES[state]}
      </span>
      {token.get() && <button onClick={onSignOut}>Sign out</button>}
    </header>
  );
}

function FailureCount(): JSX.Element | null {
  const { services, state } = useSystem();
  const { known, lacks } = totalOf(services, (it) => countOf(it, ['retrying', 'blocked', 'dead']));
  if (known && !known.old && lacks.length === 0) {
    return known.value > 0 ? <span class="badge blocked">{figure(known, short)}</span> : null;
  }
  if (state === 'connecting') return null;
  return (
    <span class="badge age" title="The count is old or incomplete">
      ?
    </span>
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
