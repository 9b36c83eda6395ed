import type { Failures } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { get } from '../data/api.js';
import { useEach } from '../data/live.js';
import { plural } from '../parts/format.js';
import { Card, Empty, Loading, Unanswered } from '../parts/parts.js';
import { FailureRow } from './failure-row.js';

const SECTIONS = [
  ['blocked', 'Blocked', 'Out of attempts. Each group waits until you retry or skip its job.'],
  ['retrying', 'Retrying', 'Each group waits for its next attempt. Other groups go on.'],
  ['dead', 'Dead letters', 'Set aside, whole. Their groups have gone on.'],
] as const;

export function FailuresView({ services }: { services: string[] }): JSX.Element {
  const results = useEach(services, (service) => get<Failures>(`${service}/failures`));
  const sets = results.flatMap(({ service, data }) =>
    (data?.sets ?? []).map((set) => ({ service, set })),
  );
  const more = results.reduce((sum, { data }) => sum + (data?.more ?? 0), 0);
  return (
    <>
      <h1>Failures</h1>
      <Unanswered results={results} />
      {SECTIONS.map(([state, title, note]) => {
        const own = sets.filter(({ set }) => set.state === state);
        if (own.length === 0) return null;
        return (
          <Card key={state} title={title} note={note}>
            {own.map(({ service, set }) => (
              <FailureRow key={`${service} ${set.type} ${set.error}`} service={service} set={set} />
            ))}
          </Card>
        );
      })}
      {more > 0 && (
        <p class="muted">
          {plural(more, 'rarer error')} left out. <code>waybill jobs list</code> shows every job.
        </p>
      )}
      {results.some(({ data, error }) => !data && !error) && <Loading />}
      {sets.length === 0 && results.every(({ data, error }) => data && !error) && (
        <Empty title="Nothing is failing">
          No group is retrying or blocked, and there are no dead letters.
        </Empty>
      )}
    </>
  );
}
