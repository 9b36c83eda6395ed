import type { JSX } from 'preact';
import { PauseButton } from '../jobs/action-buttons.js';
import { derive, greatest, oldest } from '../model/known.js';
import { countOf, type Service } from '../model/service.js';
import { age, count, figure, rate } from '../parts/format.js';
import { Age, Card } from '../parts/parts.js';
import { WaitNote } from '../parts/waits.js';

const COUNTS = ['waiting', 'delayed', 'retrying', 'blocked', 'dead'] as const;

export function JobTypes({ services }: { services: Service[] }): JSX.Element {
  return (
    <Card title="Job types" note={noteOn(services.flatMap(({ counts }) => counts ?? []))}>
      <div class="scroll" tabIndex={0}>
        <table class="types">
          <thead>
            <tr>
              <th>Service</th>
              <th>Type</th>
              {['done', ...COUNTS, 'oldest'].map((title) => (
                <th key={title} class="number">
                  {title}
                </th>
              ))}
              <th>
                <span class="unseen">Actions</span>
              </th>
            </tr>
          </thead>
          <tbody>
            {services.map((service) => (
              <Rows key={service.name} service={service} />
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}

function noteOn(counts: NonNullable<Service['counts']>[]): string | undefined {
  if (counts.length === 0) return undefined;
  const seconds = Math.ceil(greatest(counts.map(({ ageMs }) => ageMs)) / 1000);
  const sampled = counts.some(({ value }) => value.some(({ estimated }) => estimated));
  return `Counted within the last ${age(seconds)}${sampled ? '. ~ marks an estimate from a sample' : ''}`;
}

function Rows({ service: { name, counts, rates, waits } }: { service: Service }): JSX.Element {
  if (!counts) {
    return (
      <tr>
        <td>{name}</td>
        <td class="muted" colSpan={COUNTS.length + 4}>
          Not known
        </td>
      </tr>
    );
  }
  return (
    <>
      {counts.value.map((row) => (
        <tr key={row.type}>
          <td>
            {name} <Age of={oldest<unknown>([counts, rates])} />
          </td>
          <td class="mono">
            {row.type} <WaitNote wait={waits.get(row.type)} brief />
          </td>
          <td class="number">
            {figure(
              derive(rates, (it) => it.get(row.type) ?? 0),
              rate,
            )}
          </td>
          {COUNTS.map((state) => (
            <td key={state} class={`number ${row[state] > 0 ? state : 'muted'}`}>
              {figure(countOf({ counts }, [state], row.type), count)}
            </td>
          ))}
          <td class="number">
            {row.waiting > 0 ? figure(countOf({ counts }, ['oldestSeconds'], row.type), age) : '–'}
          </td>
          <td class="buttons">
            <PauseButton
              action={waits.get(row.type)?.for === 'a pause' ? 'resume' : 'pause'}
              service={name}
              type={row.type}
            />
          </td>
        </tr>
      ))}
    </>
  );
}
