import { AsyncResource } from 'node:async_hooks';
import type { StatementPool } from '../../../database/statement-pool.js';
import { RetryLater } from '../../errors.js';
import { blockedAmong, terminateSession } from '../../sql/sessions.js';
import type { Arbiter } from './arbiter.js';
import type { Line } from './line.js';
import type { Loan } from './loan.js';

const EVERY_MS = 250;
/** For how long a call may wait for a lock on a connection that was kept back for others. */
const BRIEF_MS = 500;
/** The bounds of how long a line may stand still before it counts as stuck. */
const STUCK_MS = 2000;
const SURELY_STUCK_MS = 5000;

const WHY = {
  lock: 'It waited for a lock in Postgres, and gave its connection up to other work',
  slow: 'It was slow on a spare connection, and gave that up to other work',
  more: 'It waited for a further connection, and gave up those that it held',
};

/**
 * Takes connections back when turns alone would leave them all with calls that are stuck. Such a
 * call is stopped, and its job waits a little and uses no attempt. Nothing is taken unless someone
 * waits, and a third of the common connections never are, so that slow work still gets done.
 */
export class Watch {
  /** In a small pool, a stuck line would take back at once what it was made to give up. */
  restsUntil = 0;

  private timer: NodeJS.Timeout | undefined;
  private steppedAt = 0;
  private isAsking = false;

  constructor(
    private readonly arbiter: Arbiter,
    private readonly library: StatementPool,
  ) {}

  start(): void {
    this.timer ??= this.newTimer();
  }

  // Bound here, so that the timer does not hold on to the call that started it.
  private readonly newTimer = AsyncResource.bind(() =>
    setInterval(() => this.step(), EVERY_MS).unref(),
  );

  /** How many calls may wait for a lock until they time out. */
  private get kept(): number {
    return Math.floor(this.arbiter.max.common / 3);
  }

  private step(): void {
    const { arbiter } = this;
    if (arbiter.isIdle) {
      clearInterval(this.timer);
      this.timer = undefined;
      return;
    }
    const now = performance.now();
    const isLate = now - this.steppedAt > STUCK_MS / 2;
    this.steppedAt = now;
    for (const loan of arbiter.lent.slice()) {
      loan.claim.checkClock();
      if (now - (loan.abortedAt ?? now) > BRIEF_MS) this.close(loan);
      // The app keeps it, as for LISTEN. That is no longer a job's doing.
      if (isKept(loan) && now - loan.since > STUCK_MS) loan.end();
    }
    arbiter.serve();
    // While the event loop was blocked, nothing could move.
    if (isLate) return;
    if (now - arbiter.movedAt > STUCK_MS) arbiter.serveAsLastResort();
    this.freeHolders();
    this.freeSlowSpare(now);
    if (!this.isAsking) void this.freeBlocked(now);
  }

  /** Calls that hold a connection and wait for another, before Postgres ends them as idle. */
  private freeHolders(): void {
    const { lent } = this.arbiter;
    const holders = lent.filter(({ claim, connection }) => connection && claim.waitingMs > 0);
    const others = holders.filter(({ claim }) => !claim.holdsAll).reverse();
    const isDeadlock = lent.every(({ claim }) => claim.needed);
    const [least] = others.filter(canGiveWay).sort((a, b) => a.claim.held - b.claim.held);
    if (isDeadlock && least) this.giveWay(least, WHY.more);
    for (const loan of others)
      if (loan.claim.waitingMs > SURELY_STUCK_MS) this.giveWay(loan, WHY.more);
  }

  /** Whatever it does there. Its line gets no spare connection again while it is stuck. */
  private freeSlowSpare(now: number): void {
    const { lent, movedAt } = this.arbiter;
    if (now - movedAt < STUCK_MS) return;
    const isQuick = (line: Line): boolean => line.paceMs < STUCK_MS;
    if (!this.requestsStarve() && !this.starving(now).some(isQuick)) return;
    const isSlow = (loan: Loan): boolean =>
      loan.share === 'spare' && now - loan.since > patienceWith(loan.line) && canGiveWay(loan);
    const slow = lent.filter((loan) => loan.connection && isSlow(loan)).at(-1);
    if (slow) this.giveWay(slow, WHY.slow);
  }

  private async freeBlocked(now: number): Promise<void> {
    const { lent, lines } = this.arbiter;
    const requestsStarve = this.requestsStarve();
    if (!requestsStarve && !lines.some((line) => line.waiting > 0)) return;
    const isUrgent = requestsStarve || this.starving(now).length > 0;
    const suspects = lent.filter(({ connection, isIdle, share, since, line }) => {
      if (!connection || isIdle || now - since < BRIEF_MS) return false;
      if (requestsStarve || (isUrgent && share !== 'common')) return true;
      const isHurried = isUrgent || (line.isStuck && this.kept > 0);
      return now - Math.max(since, line.movedAt) > (isHurried ? STUCK_MS : patienceWith(line));
    });
    if (suspects.length === 0) return;

    this.isAsking = true;
    // An outage shows in every other statement too.
    const blocked = await blockedAmong(this.library, suspects.map(pidOf)).catch(() => undefined);
    this.isAsking = false;
    let { kept } = this;
    for (const loan of suspects) {
      loan.isBlocked = loan.state === 'lent' && blocked?.has(pidOf(loan)) === true;
      if (loan.isBlocked && (loan.share !== 'common' || kept-- <= 0)) this.giveWay(loan, WHY.lock);
    }
  }

  private giveWay(loan: Loan, why: string): void {
    if (!canGiveWay(loan)) return;
    const { claim } = loan;
    for (const { line } of claim.loans) line.isStuck = true;
    if (this.kept === 0) this.restsUntil = performance.now() + STUCK_MS;
    (claim.state === 'aborted' ? claim : claim.caller).abort(new RetryLater('3s', why));
    // The job's transaction has closed its own.
    for (const other of claim.loans.filter((it) => !it.transaction)) this.close(other);
  }

  /** Its runner hears of that as of any lost connection, and gives it back to the pool. */
  private close(loan: Loan): void {
    if (loan.connection) terminateSession(this.library, loan.connection);
    loan.connection?.connection.stream.destroy();
    loan.end();
  }

  private starving(now: number): Line[] {
    return this.arbiter.lines.filter(
      (it) => it.waiting > 0 && it.held === 0 && !it.isStuck && now - it.servedAt > EVERY_MS,
    );
  }

  private requestsStarve(): boolean {
    const { pool, lent, size } = this.arbiter;
    return lent.length === size && lent.every((it) => it.connection) && pool.waitingCount > 0;
  }
}

/** A line that is known to be slow gets longer. */
function patienceWith({ paceMs }: Line): number {
  return Math.min(Math.max(STUCK_MS, 2 * paceMs), SURELY_STUCK_MS);
}

function isKept({ claim, isIdle, isWanted }: Loan): boolean {
  return claim.state !== 'running' && isIdle && isWanted;
}

function pidOf({ connection }: Loan): number {
  return connection?.backendPid ?? 0;
}

function canGiveWay({ claim, state, isWanted }: Loan): boolean {
  return state === 'lent' && isWanted && (claim.state === 'aborted' || claim.caller.canGiveWay);
}
