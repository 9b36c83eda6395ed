import type { INestApplication } from '@nestjs/common';
import { setTimeout } from 'node:timers/promises';
import { ServiceDataSource } from '../database/database.js';
import { Executor } from '../jobs/executor/executor.js';
import { ORIGINS } from '../jobs/job.js';
import { Pauses } from '../jobs/pauses.js';
import type { TestClock } from './test-clock.js';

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

/** Runs one app's real executor on demand, by the test's clock. */
export class JobRunner {
  private readonly reported = new Set<string>();
  private readonly dataSource: ServiceDataSource;
  private readonly pauses: Pauses;
  private readonly executor: Executor;

  constructor(
    app: INestApplication,
    private readonly clock: TestClock,
  ) {
    this.dataSource = app.get(ServiceDataSource);
    this.pauses = app.get(Pauses);
    this.executor = app.get(Executor);
  }

  /** Before each drain. */
  async prepare(): Promise<void> {
    await this.clock.catchUp();
    // The test's clock does not move a limit's, so what earlier drains used is forgotten.
    await this.dataSource.query('DELETE FROM waybill.rate_limit');
    await this.pauses.read();
  }

  start(): void {
    this.executor.start(() => ALL_ORIGINS);
  }

  stop(): Promise<void> {
    return this.executor.stop();
  }

  async hasWork(): Promise<boolean> {
    return (await this.heads(RUNNABLE)).length > 0;
  }

  /** Waits for the started executor to run what it can, and the timers that this sets for now. */
  async finish(): Promise<void> {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      while (await this.hasWork()) await setTimeout(2);
      if (!(await this.clock.release())) return;
    }
    throw new Error(
      `Jobs have set timers that were due at once ${MAX_ROUNDS} times in a row. app.advance() does ` +
        'not move Date.now(), so give "delay" in place of an "at" that is worked out from it.',
    );
  }

  /** The jobs that have failed or are paused. It tells of each once. */
  async newProblems(): Promise<string[]> {
    const failures = await this.dataSource.query<Failure[]>(FAILURES);
    const fresh = [
      ...failures.map(({ key, type, group, error }) => ({
        key,
        text: `${type} failed for "${group}": ${error}`,
      })),
      ...(await this.heads(PAUSED)).map(({ id, type, group_key }) => ({
        key: id,
        text: `${type} is paused, so "${group_key}" waits until Operator.resume()`,
      })),
    ].filter(({ key }) => !this.reported.has(key));
    for (const { key } of fresh) this.reported.add(key);
    return fresh.map(({ text }) => text);
  }

  private heads(text: string): Promise<{ id: string; type: string; group_key: string }[]> {
    return this.dataSource.query(text, [this.pauses.heldNames()]);
  }
}
