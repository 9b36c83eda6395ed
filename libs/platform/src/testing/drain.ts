import type { INestApplication } from '@nestjs/common';
import { setTimeout } from 'node:timers/promises';
import { ServiceDataSource } from '../database/database.js';
import { Executor } from '../jobs/executor/executor.js';
import { ORIGINS } from '../jobs/job.js';
import { Pauses } from '../jobs/pauses.js';
import type { TestClock } from './test-clock.js';

/** What `TestApp.drain` takes. */
export interface DrainOptions {
  /** First makes delayed jobs, and jobs that wait for a retry, due now. */
  skipWaits?: boolean;
}

const ALL_ORIGINS = new Set(Array.from({ length: ORIGINS }, (_, origin) => origin));

const MAX_ROUNDS = 1000;

const HEADS = `
  SELECT id, type, group_key FROM (
    SELECT DISTINCT ON (origin, queue, group_key) id, type, group_key, run_at FROM waybill.job
    ORDER BY origin, queue, group_key, seq
  ) AS head WHERE run_at IS NULL`;

const RUNNABLE = `${HEADS} AND type <> ALL ($1) LIMIT 1`;

const PAUSED = `${HEADS} AND type = ANY ($1) ORDER BY type, group_key`;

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
  private readonly pauses: Pauses;

  constructor(
    private readonly app: INestApplication,
    private readonly clock: TestClock,
  ) {
    this.dataSource = app.get(ServiceDataSource);
    this.pauses = app.get(Pauses);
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
    await this.pauses.read();
    executor.start(() => ALL_ORIGINS);
    try {
      await work();
    } finally {
      await executor.stop();
    }
    const failures = await this.dataSource.query<Failure[]>(FAILURES);
    this.report([
      ...failures.map(({ key, type, group, error }) => ({
        key,
        text: `${type} failed for "${group}": ${error}`,
      })),
      ...(await this.heads(PAUSED)).map(({ id, type, group_key }) => ({
        key: id,
        text: `${type} is paused, so "${group_key}" waits until Operator.resume()`,
      })),
    ]);
  }

  private heads(text: string): Promise<{ id: string; type: string; group_key: string }[]> {
    return this.dataSource.query(text, [this.pauses.heldNames()]);
  }

  private async runWhatIsDue(): Promise<void> {
    await this.clock.release();
    for (let round = 0; round < MAX_ROUNDS; round++) {
      while ((await this.heads(RUNNABLE)).length > 0) await setTimeout(2);
      if (!(await this.clock.release())) return;
    }
    throw new Error(
      `Jobs have set timers that were due at once ${MAX_ROUNDS} times in a row. app.advance() does ` +
        'not move Date.now(), so give "delay" in place of an "at" that is worked out from it.',
    );
  }

  private report(problems: { key: string; text: string }[]): void {
    const fresh = problems.filter(({ key }) => !this.reported.has(key));
    for (const { key } of fresh) this.reported.add(key);
    if (fresh.length > 0) throw new Error(fresh.map(({ text }) => text).join('\n'));
  }
}
