import type { Entry } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { useSystem } from '../data/system.js';
import { list } from '../parts/format.js';
import { colour } from '../parts/palette.js';
import { OUTCOMES, outcomeOf } from './words.js';

export function OutcomeBadge({ of }: { of: Pick<Entry, 'type' | 'outcome'> }): JSX.Element {
  const [tone, meaning] = OUTCOMES[of.outcome];
  return (
    <span class={`badge ${tone}`} title={meaning}>
      {outcomeOf(of)}
    </span>
  );
}

/** A service has the same colour as on the overview. */
export function useColours(): (service: string) => string {
  const { services } = useSystem();
  return (service) => colour(services.findIndex(({ name }) => name === service));
}

export function Missed({ services = [] }: { services?: string[] }): JSX.Element | null {
  if (services.length === 0) return null;
  return <p class="retrying">This lacks the part of {list(services)}, which did not answer.</p>;
}
