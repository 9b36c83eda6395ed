import { Injectable } from '@nestjs/common';
import type { Cron } from 'croner';
import { ServiceDataSource } from '../../database/database.js';
import { LibraryPool } from '../../database/library-pool.js';
import { libraryQuery } from '../../database/library-query.js';
import { Loop } from '../../util/loop.js';
import type { JobDefinition, Tick } from '../define-job.js';
import { Jobs } from '../enqueue/jobs.js';
import { Handlers } from '../handlers.js';
import { parseSchedule, scheduleText } from '../schedule.js';

const MAX_PAUSE_MS = 60_000;

// The upsert locks the rows, so instances take turns and each tick is enqueued once. A renamed job
// shares its ticks with its former names, under which other instances may still run it.
const LOCK = `
  WITH locked AS (
    INSERT INTO waybill.recurring_job (type, last_tick)
    SELECT DISTINCT unnest($1::text[]), coalesce(max(last_tick), now())
    FROM waybill.recurring_job WHERE type = ANY ($1) ORDER BY 1
    ON CONFLICT (type) DO UPDATE SET type = excluded.type
    RETURNING *
  )
  SELECT last_tick AS "lastTick", schedule, now() FROM locked
  ORDER BY last_tick DESC, schedule DESC NULLS LAST`;

const ADVANCE = `
  UPDATE waybill.recurring_job SET last_tick = $2, schedule = $3 WHERE type = ANY ($1)`;

// The row stays, since in a rolling deploy other instances still have the job.
const UNSCHEDULE_OTHERS = `
  UPDATE waybill.recurring_job SET schedule = '' WHERE type IN (
    SELECT type FROM waybill.recurring_job
    WHERE type <> ALL ($1) AND schedule IS DISTINCT FROM '' FOR UPDATE SKIP LOCKED
  )`;

interface Row {
  /** No tick up to this moment is still owed. */
  lastTick: Date;
  /** The one in force since then. It is empty if the job was removed, and null if none is recorded. */
  schedule: string | null;
  now: Date;
}

/**
 * Enqueues recurring jobs at their ticks. A tick is owed only if its schedule was in force at the
 * time: it was the stored one, or this instance was running with it. Owed ticks become one.
 */
@Injectable()
export class RecurringJobs {
  readonly loop = new Loop(RecurringJobs.name, () => this.step());
  /** By Postgres's clock. */
  private runningSince: Date | undefined;
  private unscheduledAt = -Infinity;

  constructor(
    private readonly dataSource: ServiceDataSource,
    private readonly pool: LibraryPool,
    private readonly handlers: Handlers,
    private readonly jobs: Jobs,
  ) {}

  async step(): Promise<number> {
    const jobs = this.handlers.all().flatMap(({ recurring }) => recurring ?? []);
    if (performance.now() - this.unscheduledAt >= MAX_PAUSE_MS / 2) {
      await this.pool.run({ text: UNSCHEDULE_OTHERS }, [jobs.flatMap(namesOf)]);
      this.unscheduledAt = performance.now();
    }
    let pause = MAX_PAUSE_MS;
    for (const job of jobs) pause = Math.min(pause, await this.enqueueIfDue(job));
    return pause;
  }

  /** Returns the time until the job's next tick. */
  private enqueueIfDue(job: JobDefinition<Tick>): Promise<number> {
    const schedule = job.schedule as Cron;
    const text = scheduleText(schedule);
    return this.dataSource.transaction('READ COMMITTED', async (tx) => {
      const rows = await libraryQuery<Row>(tx, LOCK, [namesOf(job)]);
      const { lastTick, schedule: stored, now } = rows[0] as Row;
      this.runningSince ??= now;
      const inForce = (stored ?? text) === text ? schedule : parseSchedule(stored as string);
      const [tick] = [
        inForce?.nextRun(lastTick),
        schedule.nextRun(later(lastTick, this.runningSince)),
      ]
        .filter((it): it is Date => !!it && it <= now)
        .sort((a, b) => a.getTime() - b.getTime());

      if (tick) await this.jobs.enqueue(tx, job, { tick });
      // Another instance may have begun later than this transaction, and had the lock first.
      const settled = later(lastTick, now);
      if (tick || rows.some((row) => row.schedule !== text)) {
        await tx.query(ADVANCE, [namesOf(job), settled, text]);
      }
      return (schedule.nextRun(settled)?.getTime() ?? Infinity) - now.getTime();
    });
  }
}

function namesOf({ type, formerNames = [] }: JobDefinition<Tick>): string[] {
  return [type, ...formerNames];
}

function later(a: Date, b: Date): Date {
  return a > b ? a : b;
}
