import { Logger } from '@nestjs/common';
import { inSeconds } from '../../util/duration.js';
import type { LeaseRow } from '../sql/leases.js';

/** Less than this is left to the clocks' own corrections. */
const CLOCK_STEP_MS = 5000;

/** Finds the origins that have waited for a lease for longer than a handover takes. */
export class LeaseWaits {
  private waits = new Map<number, { since: number; isFree: boolean }>();
  private readAt = 0;

  constructor(private readonly patienceMs: number) {}

  /** With `isAfterGap`, what was read before says nothing of the time since. */
  read(rows: LeaseRow[], assigned: ReadonlySet<number>, isAfterGap: boolean): void {
    const earlier = this.waits;
    this.readAt = performance.now();
    this.waits = new Map();
    for (const { origin, mine, freeForMs } of rows) {
      const isFree = freeForMs !== null;
      if (mine || !(isFree || assigned.has(origin))) continue;
      const since = isAfterGap ? undefined : earlier.get(origin)?.since;
      this.waits.set(origin, { since: since ?? this.readAt, isFree });
    }
  }

  problem(): string | undefined {
    const late = [...this.waits.values()].filter((it) => this.readAt - it.since > this.patienceMs);
    if (late.length === 0) return undefined;
    const free = late.filter(({ isFree }) => isFree);
    const time = inSeconds(this.readAt - Math.min(...late.map(({ since }) => since)));
    return free.length > 0
      ? `the jobs of ${free.length} origins have waited ${time} for a lease, which no instance holds`
      : `has waited ${time} for the leases of ${late.length} origins, which another instance has not handed over`;
  }
}

/** Compares Postgres's clock with this process's steady one. */
export class ClockWatch {
  private readonly logger = new Logger(ClockWatch.name);
  private last: { postgres: number; sentAt: number } | undefined;
  private stepBack: { millis: number; until: number } | undefined;

  /** Takes what Postgres's clock read at some time since `sentAt`, and tells how far it has moved. */
  read(postgres: number, sentAt: number): number {
    const { last } = this;
    this.last = { postgres, sentAt };
    if (!last) return 0;
    const moved = postgres - last.postgres;
    if (-moved > CLOCK_STEP_MS) {
      this.stepBack = { millis: -moved, until: last.postgres };
      this.logger.warn(`Postgres's clock stepped back by ${inSeconds(-moved)}`);
    }
    const ahead = moved - (performance.now() - last.sentAt);
    if (ahead > CLOCK_STEP_MS) {
      this.logger.warn(`Postgres's clock stepped ahead by ${inSeconds(ahead)}`);
    }
    return moved;
  }

  /** Until the clock is again where it was. */
  problem(): string | undefined {
    const { stepBack, last } = this;
    if (!stepBack || !last || last.postgres >= stepBack.until) return undefined;
    return `Postgres's clock stepped back by ${inSeconds(stepBack.millis)}, so delays and retries that were set before may end that much later`;
  }
}
