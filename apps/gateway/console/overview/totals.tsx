import type { Overview } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import type { ByService } from '../data/live.js';
import { sum, typesOf } from '../data/overviews.js';
import { age, count, rate } from '../parts/format.js';

const FAILED = [
  ['retrying', 'Retrying groups'],
  ['blocked', 'Blocked groups'],
  ['dead', 'Dead letters'],
] as const;

export function Totals({ overviews }: { overviews: ByService<Overview> }): JSX.Element {
  const types = typesOf(overviews);
  const answering = overviews.flatMap(({ data, error }) => (data && !error ? data : []));
  const consumers = answering.flatMap(({ consumes }) => consumes);
  // With nothing to go by, a zero would look like good news.
  const known = (text: string): string => (answering.length > 0 ? text : '–');
  const figures: [label: string, value: string][] = [
    ['Jobs done', rate(sum(types, 'rate'))],
    ['Kafka lag', consumers.some(({ lag }) => lag === null) ? '?' : count(sum(consumers, 'lag'))],
    ['Jobs waiting', count(sum(types, 'waiting'))],
    ['Oldest job', age(Math.max(0, ...types.map((type) => type.oldestSeconds)))],
  ];
  return (
    <section class="totals" aria-label="Totals">
      {figures.map(([label, value]) => (
        <div key={label}>
          {label} <strong>{known(value)}</strong>
        </div>
      ))}
      {FAILED.map(([state, label]) => (
        <a key={state} href="#failures" class={sum(types, state) > 0 ? state : undefined}>
          {label} <strong>{known(count(sum(types, state)))}</strong>
        </a>
      ))}
    </section>
  );
}
