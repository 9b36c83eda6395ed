import type { HistoryPoint, Overview, Status, TypeReport } from '@app/platform/ops/api';
import type { Fact } from './known.js';

const HISTORY_SECONDS = 600;

export const SERVERS = ['postgres', 'kafka'] as const;
export type Server = (typeof SERVERS)[number];

/** What a service has told so far. Each fact is kept until a newer one replaces it. */
export interface Facts {
  latest: Status;
  counts?: Fact<TypeReport[]>;
  /** The last report made with Postgres up, which ownership and rates depend on. */
  working?: Fact<Overview>;
  lags: Map<string, Fact<number>>;
  down: Partial<Record<Server, { cause: string; since: number }>>;
  history: HistoryPoint[];
}

/** Takes in a report that arrived at `now`. Instances take turns to answer, and each knows less. */
export function learn(before: Facts | undefined, report: Status, now: number): Facts {
  const aged = <T>(value: T | null, ageMs: number | null): Fact<T> | undefined =>
    value === null || ageMs === null ? undefined : { value, at: now - ageMs };
  const lags = new Map(before?.lags);
  for (const { topic, lag } of report.consumes) {
    const fact = newer(lags.get(topic), aged(lag, report.lagAgeMs));
    if (fact) lags.set(topic, fact);
  }
  const down: Facts['down'] = {};
  for (const server of SERVERS) {
    const cause = report.down[server];
    if (cause !== undefined) down[server] = { cause, since: before?.down[server]?.since ?? now };
  }
  return {
    latest: report,
    counts: newer(before?.counts, aged(report.types, report.countsAgeMs)),
    working: down.postgres ? before?.working : { value: report, at: now },
    lags,
    down,
    history: merge([...report.history, ...(before?.history ?? [])]),
  };
}

function newer<T>(known: Fact<T> | undefined, told: Fact<T> | undefined): Fact<T> | undefined {
  return known && (!told || told.at < known.at) ? known : told;
}

function merge(points: HistoryPoint[]): HistoryPoint[] {
  const since = Math.max(...points.map(({ time }) => time)) - HISTORY_SECONDS;
  return [...new Map(points.map((point) => [point.time, point])).values()]
    .filter(({ time }) => time > since)
    .sort((a, b) => a.time - b.time);
}
