import type { HistoryPoint } from '@app/platform/ops/api';
import { OLD_AFTER_MS } from './known.js';
import type { Service } from './service.js';

const STEP_SECONDS = 2;
const SECONDS_SHOWN = 600;

export type Field = 'rate' | 'waiting' | 'oldestSeconds';

/** A chart's data: a row of times up to now, and a row for each service, with gaps where it has none. */
export function seriesOf(
  services: Service[],
  field: Field,
  now: number,
): [number[], ...(number | null)[][]] {
  const told = services.flatMap(({ history }) => history.map(({ time }) => time));
  if (told.length === 0) return [[], ...services.map(() => [])];
  const clocks = services.flatMap(({ clockAheadMs: ahead }) =>
    ahead === undefined ? [] : (now + ahead) / 1000,
  );
  const end = Math.max(...told, ...clocks);
  const times: number[] = [];
  const first = Math.max(Math.min(...told), end - SECONDS_SHOWN);
  for (let step = Math.ceil(first / STEP_SECONDS); step * STEP_SECONDS <= end; step++) {
    times.push(step * STEP_SECONDS);
  }
  const rows = services.map(({ history }) => {
    const values = new Map(history.map((point) => [point.time, valueOf(point, field)]));
    return times.map((time) => values.get(time) ?? null);
  });
  return [times, ...rows];
}

/** Whether the end of a service's line still holds. */
export function isCurrent({ counts, rates }: Service, field: Field): boolean {
  return (field === 'rate' ? rates : counts)?.old === false;
}

/** A count that is only being repeated would draw a level line through an outage. */
function valueOf(point: HistoryPoint, field: Field): number | null {
  return field !== 'rate' && point.countsAgeMs > OLD_AFTER_MS ? null : point[field];
}
