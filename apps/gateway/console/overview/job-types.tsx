import type { TypeReport } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { age, count, rate } from '../parts/format.js';
import { Card } from '../parts/parts.js';

const COUNTS = ['waiting', 'delayed', 'retrying', 'blocked', 'dead'] as const;

export function JobTypes({ types }: { types: (TypeReport & { service: string })[] }): JSX.Element {
  return (
    <Card title="Job types">
      <div class="scroll">
        <table>
          <thead>
            <tr>
              <th>Service</th>
              <th>Type</th>
              {['done', ...COUNTS, 'oldest'].map((title) => (
                <th key={title} class="number">
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {types.map((row) => (
              <tr key={`${row.service} ${row.type}`}>
                <td>{row.service}</td>
                <td class="mono">{row.type}</td>
                <td class="number">{rate(row.rate)}</td>
                {COUNTS.map((state) => (
                  <td key={state} class={`number ${row[state] > 0 ? state : 'muted'}`}>
                    {count(row[state])}
                  </td>
                ))}
                <td class="number">{row.waiting > 0 ? age(row.oldestSeconds) : '–'}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}
