import type { INestApplication } from '@nestjs/common';
import { setTimeout } from 'node:timers/promises';
import { ServiceDataSource } from '../database/database.js';
import { Executor } from '../jobs/executor/executor.js';
import { ORIGINS } from '../jobs/job.js';
import type { TestClock } from './test-clock.js';

/** What `TestApp.drain` takes. */
export interface DrainOptions {
  /** First makes delayed jobs, and jobs that wait for a retry, due now. */
  skipWaits?: boolean;
}

const ALL_ORIGINS = new Set(Array.from({ length: ORIGINS }, (_, origin) => origin));

const MAX_ROUNDS = 1000;

const RUNNABLE = `
  SELECT FROM (
    SELECT DISTINCT ON (origin, queue, group_key) run_at FROM waybill.job
    ORDER BY origin, queue, group_key, seq
  ) AS head WHERE run_at IS NULL LIMIT 1`;

const FAILURES = `
  SELECT concat(id, run_at) AS key, type, group_key AS group, error FROM waybill.job WHERE run_at IS NOT NULL
  UNION ALL SELECT seq::text, type, group_key, error FROM waybill.dead_job
  ORDER BY type, "group", key`;

interface Failure {
  key: string;
  type: string;
  group: string;
  error: string;
}

/** Runs the real executor on demand, by the test's clock. */
export class Drainer {
  private readonly reported = new Set<string>();
  private readonly dataSource: ServiceDataSource;

  constructor(
    private readonly app: INestApplication,
    private readonly clock: TestClock,
  ) {
    this.dataSource = app.get(ServiceDataSource);
  }

  async drain({ skipWaits = false }: DrainOptions): Promise<void> {
    await this.clock.catchUp();
    if (skipWaits) await this.clock.release({ all: true });
    await this.withExecutor(() => this.runWhatIsDue());
  }

  async advance(millis: number): Promise<void> {
    const { clock } = this;
    const end = clock.stoppedAt + Math.ceil(millis);
    await clock.catchUp();
    await this.withExecutor(async () => {
      await this.runWhatIsDue();
      while (clock.stoppedAt < end) {
        await clock.moveTo(Math.min(end, await clock.nextDue()));
        await this.runWhatIsDue();
      }
    });
  }

  private async withExecutor(work: () => Promise<void>): Promise<void> {
    const executor = this.app.get(Executor);
    // The test's clock does not move a limit's, so what earlier drains used is forgotten.
    await this.dataSource.query('DELETE FROM waybill.rate_limit');
    executor.start(() => ALL_ORIGINS);
    try {
      await work();
    } finally {
      await executor.stop();
    }
    this.report(await this.dataSource.query<Failure[]>(FAILURES));
  }

  private async runWhatIsDue(): Promise<void> {
    await this.clock.release();
    for (let round = 0; round < MAX_ROUNDS; round++) {
      while ((await this.dataSource.query<unknown[]>(RUNNABLE)).length > 0) await setTimeout(2);
      if (!(await this.clock.release())) return;
    }
    throw new Error(
      `Jobs have set timers that were due at once ${MAX_ROUNDS} times in a row. app.advance() does ` +
        'not move Date.now(), so give "delay" in place of an "at" that is worked out from it.',
    );
  }

  private report(failures: Failure[]): void {
    const fresh = failures.filter(({ key }) => !this.reported.has(key));
    for (const { key } of fresh) this.reported.add(key);
    const problems = fresh.map((it) => `${it.type} failed for "${it.group}": ${it.error}`);
    if (problems.length > 0) throw new Error(problems.join('\n'));
  }
}
