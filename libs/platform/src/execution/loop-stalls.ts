import { Logger } from '@nestjs/common';
import { createHook } from 'node:async_hooks';
import { execution, type Call } from './execution.js';
import { inSeconds } from '../util/duration.js';

const TICK_MS = 200;
/** A tick that is later than this has met a stall. */
const STALL_MS = 1000;
/** A call that ran for this long without a break is one of the stall's causes. */
const CULPRIT_MS = 300;
const REMEMBER_MS = 60_000;
/** Health speaks up when the stalls of the last `within` add up to `from`. */
const REPORT_MS = { within: 15_000, from: 2000 };

type Jobs = Call['jobs'];

interface Stall {
  endedAt: number;
  millis: number;
  /** The job types that caused it, or if none is known to have, those that were running. */
  types: string[];
  isCauseKnown: boolean;
}

/** Notices when the event loop has stood still, and finds out which handlers kept it. */
export class LoopStalls {
  private readonly logger = new Logger('EventLoop');
  private readonly culprits = new WeakSet<Jobs>();
  /** How long each call has run since the last tick. */
  private readonly busy = new Map<Jobs, number>();
  private recent: Stall[] = [];
  private total = 0;
  private tickedAt = Infinity;
  private timer: NodeJS.Timeout | undefined;
  private enteredAt = Infinity;
  // It slows every promise, so it is on only while a stall that a job may have caused is remembered.
  private readonly tracer = createHook({
    before: () => void (this.enteredAt = performance.now()),
    after: () => {
      const jobs = execution.getStore()?.call?.jobs;
      if (jobs) this.charge(jobs, this.enteredAt);
      this.enteredAt = Infinity;
    },
  });

  constructor(private readonly runningTypes: () => string[]) {}

  start(): void {
    this.tickedAt = performance.now();
    this.timer = setInterval(() => this.tick(performance.now()), TICK_MS).unref();
  }

  stop(): void {
    clearInterval(this.timer);
    this.tickedAt = Infinity;
    this.tracer.disable();
  }

  /** The length of all stalls so far. It has the one that has just ended, before any timer fires. */
  totalMs(now = performance.now()): number {
    if (now - this.tickedAt >= TICK_MS + STALL_MS) this.tick(now);
    return this.total;
  }

  /** The longest stall of the last minute. */
  longestMs(): number {
    this.totalMs();
    return Math.max(0, ...this.recent.map(({ millis }) => millis));
  }

  /** The call of `jobs` has had the event loop from `since` until now. */
  charge(jobs: Jobs, since: number): void {
    const millis = performance.now() - since;
    if (millis >= 1) this.busy.set(jobs, (this.busy.get(jobs) ?? 0) + millis);
  }

  /** A first stall may have no known cause, if a handler had awaited something before it. */
  isCausedBy(jobs: Jobs): boolean {
    return this.culprits.has(jobs);
  }

  problem(): string | undefined {
    const now = performance.now();
    this.totalMs(now);
    const stalls = this.recent.filter(({ endedAt }) => now - endedAt < REPORT_MS.within);
    const millis = stalls.reduce((sum, stall) => sum + stall.millis, 0);
    if (millis < REPORT_MS.from) return undefined;
    const ago = inSeconds(now - (stalls.at(-1) as Stall).endedAt);
    return `was blocked for ${inSeconds(millis)} until ${ago} ago${causeOf(stalls)}`;
  }

  private tick(now: number): void {
    const millis = now - this.tickedAt;
    this.tickedAt = now;
    if (millis >= TICK_MS + STALL_MS) this.note(now, millis - TICK_MS / 2);
    this.busy.clear();
    if (this.recent.length === 0) return;
    this.recent = this.recent.filter(({ endedAt }) => now - endedAt < REMEMBER_MS);
    if (this.recent.some(({ types }) => types.length > 0)) this.tracer.enable();
    else this.tracer.disable();
  }

  private note(endedAt: number, millis: number): void {
    const culprits = [...this.busy].filter(([, busy]) => busy >= CULPRIT_MS).map(([jobs]) => jobs);
    for (const jobs of culprits) this.culprits.add(jobs);
    const isCauseKnown = culprits.length > 0;
    const types = isCauseKnown ? culprits.map(([job]) => job?.type ?? '') : this.runningTypes();
    const stall = { endedAt, millis, types: [...new Set(types)], isCauseKnown };
    this.total += millis;
    this.recent.push(stall);
    if (millis < REPORT_MS.from) return;
    const message = `The event loop was blocked for ${inSeconds(millis)}${causeOf([stall])}`;
    // Whichever job notices the stall need not be its cause.
    execution.run({}, () => this.logger.warn(message));
  }
}

function causeOf(stalls: Stall[]): string {
  const known = stalls.filter(({ isCauseKnown }) => isCauseKnown);
  const types = new Set((known.length > 0 ? known : stalls).flatMap((stall) => stall.types));
  const list = [...types].map((type) => `"${type}"`).join(', ');
  if (known.length > 0) return `, by the handler of ${list}`;
  return list && `, while jobs of ${list} were running`;
}
