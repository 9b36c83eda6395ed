import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { LibraryPool } from '../../database/library-pool.js';
import { Metrics } from '../../observability/metrics.js';
import { Loop } from '../../util/loop.js';
import { Handlers } from '../handlers.js';
import { countBacklog, type CountedBacklog, type TypeBacklog } from '../sql/count-backlog.js';
import { forgetHeldGroups, noteHeldGroups } from '../sql/held-groups.js';

const MIN_REST_MS = 2000;
/** Counting rests this many times as long as it took, so its cost is flat in the backlog. */
const REST_FACTOR = 20;

const NONE = {
  total: 0,
  runnable: 0,
  unheld: 0,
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

/** A recent count of the service's jobs, for metrics, the console and the consumers' limits. */
@Injectable()
export class Backlog {
  readonly loop = new Loop(Backlog.name, () => this.step());

  private byType = new Map<string, CountedBacklog>();

  constructor(
    private readonly dataSource: DataSource,
    private readonly pool: LibraryPool,
    private readonly handlers: Handlers,
    private readonly metrics: Metrics,
  ) {}

  all(): TypeBacklog[] {
    return [...this.byType.values()].map(({ unheld: _, ...backlog }) => backlog);
  }

  /** A new object after each count. */
  of(type: string): CountedBacklog | undefined {
    return this.byType.get(type);
  }

  /**
   * Records the jobs that wait behind a failure. When their group goes on they run one at a time,
   * so if they counted as a backlog, that one key would pause its topic for all the others.
   */
  noteHeld(): Promise<void> {
    return noteHeldGroups(this.pool);
  }

  async step(): Promise<number> {
    const { counts, tookMs } = await this.dataSource.transaction('READ COMMITTED', async (tx) => {
      const startedAt = performance.now();
      return { counts: await countBacklog(tx), tookMs: performance.now() - startedAt };
    });
    const idle = this.handlers.all().map(({ type }) => ({ type, ...NONE }));
    this.byType = new Map([...idle, ...counts].map((backlog) => [backlog.type, backlog]));
    for (const [field, name, help] of GAUGES) {
      const gauge = this.metrics.gauge(name, help, ['type']);
      gauge.reset();
      for (const backlog of this.byType.values()) gauge.set({ type: backlog.type }, backlog[field]);
    }
    const countedAt = performance.now();
    if (counts.some(({ retrying, blocked }) => retrying + blocked > 0)) await this.noteHeld();
    await forgetHeldGroups(this.pool);
    return Math.max(MIN_REST_MS, (tookMs + performance.now() - countedAt) * REST_FACTOR);
  }
}
