import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Loop } from '../../util/loop.js';
import type { JobDefinition, Tick } from '../define-job.js';
import { Jobs } from '../enqueue/jobs.js';
import { Handlers } from '../handlers.js';

const MAX_PAUSE_MS = 60_000;

// The upsert locks the row, so instances take turns and each tick is enqueued once.
const LOCK = `
  INSERT INTO waybill.recurring_job VALUES ($1, now())
  ON CONFLICT (type) DO UPDATE SET type = excluded.type
  RETURNING last_tick AS "lastTick", now()`;

const ADVANCE = 'UPDATE waybill.recurring_job SET last_tick = $2 WHERE type = $1';

/** Enqueues recurring jobs at their ticks. Ticks missed while the service was down become one. */
@Injectable()
export class RecurringJobs {
  readonly loop = new Loop(RecurringJobs.name, () => this.step());

  constructor(
    private readonly dataSource: DataSource,
    private readonly handlers: Handlers,
    private readonly jobs: Jobs,
  ) {}

  async step(): Promise<number> {
    let pause = MAX_PAUSE_MS;
    for (const { recurring } of this.handlers.all()) {
      if (recurring) pause = Math.min(pause, await this.enqueueIfDue(recurring));
    }
    return pause;
  }

  /** Returns the time until the job's next tick. */
  private enqueueIfDue(job: JobDefinition<Tick>): Promise<number> {
    return this.dataSource.transaction(async (tx) => {
      const [{ lastTick, now }] = await tx.query<[{ lastTick: Date; now: Date }]>(LOCK, [job.type]);
      let next = job.schedule?.nextRun(lastTick);
      if (next && next <= now) {
        await this.jobs.enqueue(tx, job, { tick: next });
        await tx.query(ADVANCE, [job.type, now]);
        next = job.schedule?.nextRun(now);
      }
      return next ? next.getTime() - now.getTime() : MAX_PAUSE_MS;
    });
  }
}
