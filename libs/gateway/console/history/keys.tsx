import type { Outcome } from '@app/platform/ops/api';
import type { TimelineEntry } from '@app/platform/tooling/history';
import type { JSX } from 'preact';
import { useReading } from '../data/live.js';
import { useSystem } from '../data/system.js';
import { count, plural } from '../parts/format.js';
import { Card, Loading } from '../parts/parts.js';
import { Visible } from '../parts/visible.js';
import { linkTo } from './address.js';
import { Missed } from './parts.js';
import { readKeys, type KeyReport } from './reads.js';
import { OUTCOMES } from './words.js';

const RELATIONS = { own: 'In this timeline', cause: 'Led to it', effect: 'Followed from it' };
const AFTER_ERROR: Partial<Record<Outcome, string>> = {
  done: 'done after failing',
  replaced: 'replaced after failing',
  cancelled: 'cancelled after failing',
};

interface Props {
  entries: TimelineEntry[];
  /** From the key's first entry to its last. */
  span: [string, string] | undefined;
}

/** Where a loss shows that the key's own entries know nothing of. */
export function Keys({ entries, span }: Props): JSX.Element {
  const { services } = useSystem();
  const question = [...new Set(entries.map(({ service }) => service))].sort().join();
  const reading = useReading(() => readKeys(services, entries, span), { question }).last?.value;
  return (
    <Card title="Keys and their failures">
      {!reading && <Loading />}
      <ul class="keys">
        {reading?.keys.map((key) => (
          <Key key={key.group} report={key} hasSpan={!!span} />
        ))}
      </ul>
      {!!reading?.leftOut && <p class="muted">And {plural(reading.leftOut, 'more key')}.</p>}
      <Missed services={reading?.missed} />
    </Card>
  );
}

function Key({ report, hasSpan }: { report: KeyReport; hasSpan: boolean }): JSX.Element {
  const { group, relation, failures } = report;
  return (
    <li>
      <span class="muted">{RELATIONS[relation]}</span>
      <a class="mono" href={linkTo({ group })}>
        <Visible text={group} />
      </a>
      <div>
        {failures.length === 0 && <span class="muted">No failures</span>}
        {failures.map(({ service, outcome, count: all, during, error }) => (
          <div key={service + outcome}>
            <a
              class={`badge ${outcome in AFTER_ERROR ? 'retrying' : OUTCOMES[outcome][0]}`}
              href={linkTo({ group, only: 'failures' })}
            >
              {count(all)} {AFTER_ERROR[outcome] ?? outcome}
            </a>{' '}
            in {service}
            {/* A vehicle, say, has failures from its other transports too. */}
            {relation !== 'own' &&
              hasSpan &&
              `, ${during === all ? 'all' : during ? count(during) : 'none'} within this timeline's span`}
            <span class="error muted">
              <Visible text={error} />
            </span>
          </div>
        ))}
      </div>
    </li>
  );
}
