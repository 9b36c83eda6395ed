import type { INestApplication } from '@nestjs/common';
import { setTimeout } from 'node:timers/promises';
import { DataSource } from 'typeorm';
import { LibraryPool } from '../database/library-pool.js';
import { EscapedWrites } from '../jobs/executor/escaped-writes.js';
import { Executor } from '../jobs/executor/executor.js';
import { ORIGINS } from '../jobs/job.js';
import { releaseDueJobs } from '../jobs/sql/release-due-jobs.js';

export interface DrainOptions {
  /** First makes delayed jobs, and jobs that wait for a retry, due now. */
  skipWaits?: boolean;
}

const ALL_ORIGINS = new Set(Array.from({ length: ORIGINS }, (_, origin) => origin));

const SKIP_WAITS = `
  UPDATE waybill.job SET run_at = now() WHERE run_at < 'infinity';
  UPDATE waybill.delayed_job SET due_at = due_at - (SELECT max(due_at) - now() FROM waybill.delayed_job)`;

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

/** Runs the real executor on demand, with the clock for retries and delays stopped. */
export class Drainer {
  private readonly reported = new Set<string>();

  constructor(private readonly app: INestApplication) {}

  async drain({ skipWaits = false }: DrainOptions): Promise<void> {
    const dataSource = this.app.get(DataSource);
    const executor = this.app.get(Executor);
    if (skipWaits) {
      await dataSource.query(SKIP_WAITS);
      await releaseDueJobs(this.app.get(LibraryPool), 1_000_000);
    }
    executor.start(() => ALL_ORIGINS);
    try {
      while ((await dataSource.query<unknown[]>(RUNNABLE)).length > 0) await setTimeout(5);
    } finally {
      await executor.stop();
    }
    this.report(await dataSource.query<Failure[]>(FAILURES));
  }

  private report(failures: Failure[]): void {
    const fresh = failures.filter(({ key }) => !this.reported.has(key));
    for (const { key } of fresh) this.reported.add(key);
    const problems = [
      ...this.app.get(EscapedWrites).take(),
      ...fresh.map((it) => `${it.type} failed for "${it.group}": ${it.error}`),
    ];
    if (problems.length > 0) throw new Error(problems.join('\n'));
  }
}
