import type { INestApplication } from '@nestjs/common';
import { ServiceDataSource } from '../database/database.js';
import { LibraryPool } from '../database/library-pool.js';
import type { JobDefinition, Tick } from '../jobs/define-job.js';
import { Hints } from '../jobs/enqueue/hints.js';
import { Jobs } from '../jobs/enqueue/jobs.js';
import { TransactionBuffers } from '../jobs/enqueue/transaction-buffers.js';
import { Handlers } from '../jobs/handlers.js';
import { findDue } from '../jobs/sql/find-due.js';
import { releaseDueJobs } from '../jobs/sql/release-due-jobs.js';
import type { TimedJob } from '../jobs/timers.js';
import { ProcessUpkeep } from '../process/process-upkeep.js';

// These times are written by Postgres's clock, and the triggers put them on the stopped one.
const INSTALL = `
  CREATE TABLE waybill.test_clock AS SELECT now() AS stopped_at;
  CREATE FUNCTION waybill.stop_backoff() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    NEW.run_at := (TABLE waybill.test_clock)
      + greatest(date_trunc('milliseconds', NEW.run_at - clock_timestamp()) + '1 ms', '1 ms');
    RETURN NEW;
  END $$;
  CREATE TRIGGER stop_backoff BEFORE UPDATE OF run_at ON waybill.job
  FOR EACH ROW WHEN (isfinite(NEW.run_at)) EXECUTE FUNCTION waybill.stop_backoff();

  CREATE FUNCTION waybill.stop_process() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    IF TG_OP = 'INSERT' THEN NEW.started_at := (TABLE waybill.test_clock); END IF;
    IF NEW.ended_at IS DISTINCT FROM OLD.ended_at THEN NEW.ended_at := (TABLE waybill.test_clock); END IF;
    RETURN NEW;
  END $$;
  CREATE TRIGGER stop_process BEFORE INSERT OR UPDATE ON waybill.process
  FOR EACH ROW EXECUTE FUNCTION waybill.stop_process()`;

const SET = { text: 'UPDATE waybill.test_clock SET stopped_at = $1' };

const BRING_NEARER = {
  text: `UPDATE waybill.delayed_job SET due_at = due_at - $2 * interval '1 ms' WHERE id = ANY ($1)`,
};

const NEXT_DUE = {
  text: `
    SELECT least(
      (SELECT min(run_at) FROM waybill.job WHERE isfinite(run_at)),
      (SELECT min(due_at) FROM waybill.delayed_job)
    ) AS due`,
};

const EVERYTHING = { jobs: 2 ** 31 - 1, bytes: Number.MAX_SAFE_INTEGER };
const END_OF_TIME = new Date('9999-12-31T23:59:59.999Z');

/**
 * The jobs' clock in a test. It stands still but for `moveTo`, so a slow test sees the same as a
 * quick one. Only a job that was enqueued `at` a moment also comes nearer as real time passes,
 * since a test works such a moment out from the real clock.
 */
export class TestClock {
  private readonly pool: LibraryPool;
  private advancedMs = 0;
  /** The real time that had passed at the last `catchUp`. */
  private realMs = 0;
  private readonly enqueuedAt: string[] = [];

  private constructor(
    private readonly app: INestApplication,
    private readonly startedAt: number,
  ) {
    this.pool = app.get(LibraryPool);
    const buffers = app.get(TransactionBuffers);
    const [add, change] = [buffers.add.bind(buffers), buffers.changeTimer.bind(buffers)];
    buffers.changeTimer = (tx, it) => change(tx, { ...it, job: it.job && this.place(it.job) });
    buffers.add = (tx, job) =>
      job.delayMs > 0
        ? buffers.changeTimer(tx, { names: [job.type], job, running: [] })
        : add(tx, job);
  }

  /** The clocks of services that are tested together start at one time. */
  static async install(app: INestApplication, startedAt = Date.now()): Promise<TestClock> {
    const clock = new TestClock(app, startedAt);
    await clock.pool.run({ text: INSTALL });
    await clock.pool.run(SET, [new Date(clock.stoppedAt).toISOString()]);
    return clock;
  }

  /** In milliseconds since 1970, like all of its times. */
  get stoppedAt(): number {
    return this.startedAt + this.advancedMs;
  }

  /** The real time, and all that the clock has been moved on by. */
  now(): Date {
    return new Date(Date.now() + this.advancedMs);
  }

  async catchUp(): Promise<void> {
    const passedMs = Date.now() - this.startedAt - this.realMs;
    this.realMs += passedMs;
    if (this.enqueuedAt.length > 0) await this.pool.run(BRING_NEARER, [this.enqueuedAt, passedMs]);
  }

  /** When the next timer, retry or tick is due. */
  async nextDue(): Promise<number> {
    const [row] = await this.pool.run<{ due: Date | null }>(NEXT_DUE);
    const ticks = this.nextTicks().map(({ tick }) => tick.getTime());
    return Math.min(row?.due?.getTime() ?? Infinity, ...ticks);
  }

  /** Moves on to a time no later than `nextDue`, forgets old processes and enqueues the ticks. */
  async moveTo(time: number): Promise<void> {
    if (time <= this.stoppedAt) return;
    const ticks = this.nextTicks().filter(({ tick }) => tick.getTime() <= time);
    this.advancedMs = time - this.startedAt;
    await this.pool.run(SET, [new Date(time).toISOString()]);
    while (await this.app.get(ProcessUpkeep).forget(new Date(time)));
    for (const { job, tick } of ticks) {
      await this.app
        .get(ServiceDataSource)
        .transaction((tx) => this.app.get(Jobs).enqueue(tx, job, { tick }));
    }
  }

  /** Lets what is due run, or all that waits. Tells whether there was any. */
  async release({ all = false } = {}): Promise<boolean> {
    const now = all ? END_OF_TIME : new Date(this.stoppedAt);
    const { lines } = await findDue(this.pool, now);
    const { released } = await releaseDueJobs(this.pool, lines, EVERYTHING, now);
    this.app.get(Hints).announce(released);
    return released.length > 0;
  }

  private nextTicks(): { job: JobDefinition<Tick>; tick: Date }[] {
    return this.app
      .get(Handlers)
      .all()
      .flatMap(({ recurring: job }) => {
        const tick = job?.schedule?.nextRun(new Date(this.stoppedAt));
        return job && tick ? { job, tick } : [];
      });
  }

  private place(job: TimedJob): TimedJob {
    const { id, atMs, delayMs = 0 } = job;
    if (atMs === undefined) return { ...job, atMs: this.stoppedAt + Math.ceil(delayMs) };
    this.enqueuedAt.push(id);
    const hasPassed = atMs <= this.now().getTime();
    return { ...job, atMs: Math.min(atMs - this.realMs, hasPassed ? this.stoppedAt : Infinity) };
  }
}
