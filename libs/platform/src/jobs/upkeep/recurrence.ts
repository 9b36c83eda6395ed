import type { Cron } from 'croner';
import type { JobDefinition, Tick } from '../define-job.js';
import { namesOf } from '../job.js';
import { parseSchedule, scheduleText } from '../schedule.js';

/** What is stored of a recurring job under one of its names. Times are milliseconds since 1970. */
export interface Stored {
  type: string;
  /** No tick up to this moment is still owed. */
  lastTick: number;
  /** The one in force since then. It is empty if the job was removed, and null if none is recorded. */
  schedule: string | null;
}

export interface Verdict {
  /** The tick to enqueue. */
  tick?: Date;
  /** What to store as `lastTick`, with this instance's schedule, if anything must be stored. */
  settled?: number;
  /** When the next tick is due. */
  nextAt: number;
}

/**
 * Works out one recurring job's ticks. A tick is owed only if its schedule was in force at the
 * time: it was the stored one, or this instance was running with it. Owed ticks become one.
 */
export class Recurrence {
  /** A renamed job shares its ticks with its former names, under which other instances may run it. */
  readonly names: string[];
  readonly text: string;
  private readonly schedule: Cron;
  /** Finding a tick in a time zone is slow, and the question seldom changes. */
  private known: { question: string; tickAt: number } | undefined;

  constructor(readonly job: JobDefinition<Tick>) {
    this.names = namesOf(job);
    this.schedule = job.schedule as Cron;
    this.text = scheduleText(this.schedule);
  }

  /** `all` has the latest tick first. */
  judge(all: Stored[], now: number, runningSince: number): Verdict {
    const rows = all.filter(({ type }) => this.names.includes(type));
    const [latest] = rows;
    if (!latest || this.isSilenced(latest.lastTick, now)) return this.settle(now);
    const tickAt = this.firstOwed(latest, runningSince);
    if (tickAt <= now) return { ...this.settle(now), tick: new Date(tickAt) };
    const isRecorded = rows.filter((it) => it.schedule === this.text).length === this.names.length;
    return isRecorded ? { nextAt: tickAt } : this.settle(Math.max(latest.lastTick, now));
  }

  private settle(settled: number): Verdict {
    return { settled, nextAt: nextRun(this.schedule, settled) };
  }

  /**
   * A last tick in the future shows that the clock was set back. If only one tick lies between,
   * that is the one which has run, and it is not repeated. With more, the job follows the clock.
   */
  private isSilenced(lastTick: number, now: number): boolean {
    if (lastTick <= now) return false;
    const next = nextRun(this.schedule, now);
    return next <= lastTick && nextRun(this.schedule, next) <= lastTick;
  }

  private firstOwed({ lastTick, schedule: stored }: Stored, runningSince: number): number {
    const question = `${lastTick} ${runningSince} ${stored}`;
    if (this.known?.question !== question) {
      const tickAt =
        stored === null || stored === this.text
          ? nextRun(this.schedule, lastTick)
          : Math.min(
              nextRun(parseSchedule(stored), lastTick),
              nextRun(this.schedule, Math.max(lastTick, runningSince)),
            );
      this.known = { question, tickAt };
    }
    return this.known.tickAt;
  }
}

function nextRun(schedule: Cron | undefined, after: number): number {
  return schedule?.nextRun(new Date(after))?.getTime() ?? Infinity;
}
