import { Injectable } from '@nestjs/common';
import { LibraryPool } from '../../database/library-pool.js';
import { Metrics } from '../../observability/metrics.js';
import { Loop } from '../../util/loop.js';
import { Handlers } from '../handlers.js';
import {
  countBacklog,
  countDelayed,
  type CountedBacklog,
  type DelayedCount,
  type TypeBacklog,
} from '../sql/count-backlog.js';

const MIN_REST_MS = 2000;
const MAX_REST_MS = 10_000;
/** Counting rests this many times as long as it took, so it asks less of a Postgres that is busy. */
const REST_FACTOR = 20;

const NONE = {
  total: 0,
  runnable: 0,
  size: 0,
  retrying: 0,
  blocked: 0,
  delayed: 0,
  dead: 0,
  oldestSeconds: 0,
};

const GAUGES = [
  ['total', 'jobs_waiting', 'Jobs not yet done, in the whole service'],
  ['runnable', 'jobs_runnable', 'Waiting jobs that are not in a failing group'],
  ['delayed', 'jobs_delayed', 'Jobs that have not joined their group yet'],
  ['dead', 'jobs_dead', 'Dead letters'],
  ['retrying', 'groups_retrying', 'Groups whose first job will be tried again'],
  ['blocked', 'groups_blocked', 'Groups that wait for an operator'],
  ['oldestSeconds', 'job_oldest_seconds', 'Age of the oldest waiting job'],
] as const;

/** A recent count of the service's jobs, for metrics, the console and the storage limit. */
@Injectable()
export class Backlog {
  readonly loop = new Loop(Backlog.name, () => this.step());

  private byType = new Map<string, CountedBacklog>();
  private countedAt: number | undefined;
  private delayed: DelayedCount | undefined;

  constructor(
    private readonly pool: LibraryPool,
    private readonly handlers: Handlers,
    private readonly metrics: Metrics,
  ) {}

  all(): TypeBacklog[] {
    return [...this.byType.values()].map(({ size: _, ...backlog }) => backlog);
  }

  /** How long ago the counts were read from Postgres. Undefined before the first count. */
  ageMs(): number | undefined {
    return this.countedAt && performance.now() - this.countedAt;
  }

  /** A new object after each count. */
  of(type: string): CountedBacklog | undefined {
    return this.byType.get(type);
  }

  async step(): Promise<number> {
    const startedAt = performance.now();
    this.delayed = await countDelayed(this.pool, this.delayed);
    const { types, estimated } = await countBacklog(this.pool, this.delayed);
    const idle = this.handlers.all().map(({ type }) => ({ type, ...NONE }));
    const marks = estimated.length > 0 ? { estimated } : {};
    this.byType = new Map([...idle, ...types].map((it) => [it.type, { ...it, ...marks }]));
    this.countedAt = startedAt;
    for (const [field, name, help] of GAUGES) {
      const gauge = this.metrics.gauge(name, help, ['type']);
      gauge.reset();
      for (const backlog of this.byType.values()) gauge.set({ type: backlog.type }, backlog[field]);
    }
    const restMs = (performance.now() - startedAt) * REST_FACTOR;
    return Math.min(Math.max(MIN_REST_MS, restMs), MAX_REST_MS);
  }
}
