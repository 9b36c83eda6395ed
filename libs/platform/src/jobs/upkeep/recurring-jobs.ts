import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { libraryQuery } from '../../database/library-query.js';
import { Loop } from '../../util/loop.js';
import type { JobDefinition, Tick } from '../define-job.js';
import { Jobs } from '../enqueue/jobs.js';
import { Handlers } from '../handlers.js';

const MAX_PAUSE_MS = 60_000;

// The upsert locks the row, so instances take turns and each tick is enqueued once. A renamed
// job goes on from the last tick of its former name.
const LOCK = `
  INSERT INTO waybill.recurring_job
  SELECT $1, coalesce(max(last_tick), now()) FROM waybill.recurring_job WHERE type = ANY ($2)
  ON CONFLICT (type) DO UPDATE SET type = excluded.type
  RETURNING last_tick AS "lastTick", now()`;

const ADVANCE = 'UPDATE waybill.recurring_job SET last_tick = $2 WHERE type = $1';

interface Clock {
  lastTick: Date;
  now: Date;
}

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
    return this.dataSource.transaction('READ COMMITTED', async (tx) => {
      const [clock] = await libraryQuery<Clock>(tx, LOCK, [job.type, job.formerNames ?? []]);
      const { lastTick, now } = clock as Clock;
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
