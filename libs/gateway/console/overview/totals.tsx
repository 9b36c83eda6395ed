import type { JSX } from 'preact';
import { greatest, type Total } from '../model/known.js';
import { countOf, rateOf, totalLag, totalOf, type Service } from '../model/service.js';
import { age, ageOf, count, figure, list, rate } from '../parts/format.js';

const FAILED = [
  ['retrying', 'Retrying groups'],
  ['blocked', 'Blocked groups'],
  ['dead', 'Dead letters'],
] as const;

export function Totals({ services }: { services: Service[] }): JSX.Element {
  const figures = [
    ['Jobs done', totalOf(services, rateOf), rate],
    ['Kafka lag', totalLag(services), count],
    ['Jobs waiting', totalOf(services, (it) => countOf(it, ['waiting'])), count],
    ['Oldest job', totalOf(services, (it) => countOf(it, ['oldestSeconds']), greatest), age],
  ] as const;
  return (
    <section class="totals" aria-label="Totals">
      {figures.map(([label, total, format]) => (
        <div key={label}>
          {label} <Figure total={total} format={format} />
        </div>
      ))}
      {FAILED.map(([state, label]) => {
        const total = totalOf(services, (it) => countOf(it, [state]));
        return (
          <a key={state} href="#failures" class={total.known?.value ? state : undefined}>
            {label} <Figure total={total} format={count} />
          </a>
        );
      })}
    </section>
  );
}

function Figure({ total, format }: { total: Total; format: typeof count }): JSX.Element {
  const caveat = caveatOf(total);
  return (
    <>
      <strong class={caveat && 'doubtful'}>{figure(total.known, format)}</strong>{' '}
      {caveat && <small>{caveat}</small>}
    </>
  );
}

function caveatOf({ known, lacks, behind }: Total): string | undefined {
  if (!known) return 'Not known';
  const whose = behind.length > 0 ? `${list(behind)} ${behind.length > 1 ? 'are' : 'is'} ` : '';
  const gaps = [lacks.length > 0 && `without ${list(lacks)}`, known.old && whose + ageOf(known)];
  const text = gaps.filter(Boolean).join(', ');
  return lacks.length + behind.length > 0 ? `Incomplete:\n${text}` : text || undefined;
}
