import type { ResolvedLimit } from '../policy.js';

/*
 * A limit has as many permits as it allows jobs, and one comes back a whole period after its job
 * began. That keeps any stretch within the limit, however late an instance uses what it was given.
 * Credit, which grows at the limit's rate, spreads the jobs evenly over the period.
 */

/** For how long an instance may use its permits, and keeps its place, without being heard from. */
export const HOLD_MS = 1500;
const MAX_WAIT_MS = HOLD_MS / 3;
/** Permits go out in portions of this much time, which bounds the statements that a limit costs. */
const PORTION_MS = 20;
const BURST_MS = 100;
/** Uses that end within one such part of the period are kept as one. */
const PARTS = 200;

export type Use = [leftMs: number, jobs: number];

interface Claim {
  by: string;
  held: number;
  leftMs: number;
  /** The priority with which it waits for more. */
  waits?: number;
}

/** All of its times count from `at`, so a clock that is set back costs no time. */
export interface Ledger {
  at: number;
  credit: number;
  /** The first to end comes first. */
  uses: Use[];
  /** Among those of one priority, the first has waited longest. */
  claims: Claim[];
}

/** What one instance has to say. */
export interface Report {
  by: string;
  /** Postgres's clock shows at least `now`, in whole milliseconds, and at most `doubtMs` more. */
  now: number;
  doubtMs: number;
  begun: [agoMs: number, jobs: number][];
  /** The permits that it has not used and does not give back. */
  kept: number;
  /** How many it would like to hold. */
  wants: number;
  priority: number;
  isWaiting: boolean;
}

export interface Settled {
  ledger: Ledger;
  /** The permits that the instance now holds, those that it kept included. */
  held: number;
  /** When it is worth asking for more. */
  moreInMs: number;
}

/** Enters an instance's report, and gives it the permits that those ahead of it leave. */
export function settle(stored: Ledger | undefined, limit: ResolvedLimit, report: Report): Settled {
  const { by, now, doubtMs, begun, priority } = report;
  const rate = limit.jobs / limit.perMs;
  const portion = Math.max(1, Math.floor(rate * PORTION_MS));
  const part = limit.perMs / PARTS;
  const ledger = age(stored ?? { at: now, credit: 1, uses: [], claims: [] }, limit, now);
  const { claims, uses } = ledger;

  const own = claims.find((claim) => claim.by === by);
  const kept = Math.min(report.kept, own?.held ?? 0);
  ledger.credit += Math.max(0, (own?.held ?? 0) - kept - jobsIn(begun));
  // One part longer, since the calls do not all take equally long to reach whoever counts them.
  for (const [agoMs, jobs] of begun) uses.push([limit.perMs + part + doubtMs - agoMs, jobs]);
  ledger.uses = merge(uses, now, part);

  const others = claims.filter((claim) => claim !== own);
  const place = own?.waits === priority ? claims.indexOf(own) : others.length;
  const aheadOf = (at: number): number =>
    portion *
    others.filter(({ waits = -Infinity }, n) => waits > priority || (waits === priority && n < at))
      .length;
  const free = limit.jobs - jobsIn(ledger.uses) - others.reduce((sum, it) => sum + it.held, kept);
  const offered = Math.floor(Math.min(ledger.credit, free)) - aheadOf(place);
  const granted = Math.max(0, Math.min(offered, report.wants - kept));
  ledger.credit -= granted;

  const held = kept + granted;
  const nextPlace = granted > 0 ? others.length : place;
  const ahead = aheadOf(nextPlace);
  const waits = report.isWaiting ? priority : undefined;
  const claim = { by, held, leftMs: HOLD_MS + doubtMs, waits };
  ledger.claims = held > 0 || report.isWaiting ? others.toSpliced(nextPlace, 0, claim) : others;

  const forCredit = (ahead + portion - ledger.credit) / rate;
  const forPermit = millisUntilBack(ledger.uses, ahead + 1 - (free - granted), limit);
  return { ledger, held, moreInMs: Math.min(MAX_WAIT_MS, Math.max(0, forCredit, forPermit)) };
}

/** The ledger as of `now`. What a silent instance held may have been used until its claim ran out. */
function age(ledger: Ledger, { jobs, perMs }: ResolvedLimit, now: number): Ledger {
  const passed = Math.max(0, now - ledger.at);
  const claims = ledger.claims.map((claim) => ({ ...claim, leftMs: claim.leftMs - passed }));
  const uses = ledger.uses.map(([leftMs, count]): Use => [leftMs - passed, count]);
  for (const { leftMs, held } of claims) if (leftMs <= 0) uses.push([leftMs + perMs, held]);
  const burst = 1 + (jobs / perMs) * BURST_MS;
  const grown = Math.min(burst, ledger.credit + (jobs / perMs) * passed);
  return {
    at: now,
    // What was given back may lie above the burst.
    credit: Math.max(Math.min(ledger.credit, 2 * burst), grown),
    // A release may have shortened the period.
    uses: uses.map(([leftMs, count]) => [Math.min(leftMs, 2 * perMs + HOLD_MS), count]),
    claims: claims.filter(({ leftMs }) => leftMs > 0),
  };
}

/** The parts are fixed on the clock, or a steady stream would put one use off for ever. */
function merge(uses: Use[], now: number, partMs: number): Use[] {
  const partOf = (leftMs: number): number => Math.floor((now + leftMs) / partMs);
  const merged: Use[] = [];
  for (const [exactMs, jobs] of uses.toSorted(([a], [b]) => a - b)) {
    const leftMs = Math.ceil(exactMs);
    if (leftMs <= 0 || jobs === 0) continue;
    const last = merged.at(-1);
    if (last && partOf(last[0]) === partOf(leftMs)) [last[0], last[1]] = [leftMs, last[1] + jobs];
    else merged.push([leftMs, jobs]);
  }
  return merged;
}

function millisUntilBack(uses: Use[], permits: number, { perMs }: ResolvedLimit): number {
  if (permits <= 0) return 0;
  for (const [leftMs, jobs] of uses) if ((permits -= jobs) <= 0) return leftMs;
  // Instances hold the rest, and may give them back.
  return Math.max(uses.at(-1)?.[0] ?? 0, Math.min(perMs, PORTION_MS));
}

function jobsIn(uses: [number, number][]): number {
  return uses.reduce((sum, [, jobs]) => sum + jobs, 0);
}
