import type { Overview, TypeReport } from '@app/platform/ops/api';
import { get } from './api.js';
import type { ByService } from './live.js';

const HISTORY_SECONDS = 600;

/** Instances take turns to answer and a new one remembers little, so earlier points are kept. */
export async function loadOverview(service: string, previous?: Overview): Promise<Overview> {
  const overview = await get<Overview>(`${service}/overview`);
  const points = [...overview.history, ...(previous?.history ?? [])];
  const since = Math.max(...points.map(({ time }) => time)) - HISTORY_SECONDS;
  const history = [...new Map(points.map((point) => [point.time, point])).values()]
    .filter(({ time }) => time > since)
    .sort((a, b) => a.time - b.time);
  return { ...overview, history };
}

/** The job types of the services that answer. */
export function typesOf(overviews: ByService<Overview>): (TypeReport & { service: string })[] {
  return overviews.flatMap(({ service, data, error }) =>
    data && !error ? data.types.map((type) => ({ service, ...type })) : [],
  );
}

export function sum<Key extends string>(rows: Record<Key, number | null>[], key: Key): number {
  return rows.reduce((total, row) => total + (row[key] ?? 0), 0);
}
