import type pg from 'pg';
import type { StatementPool } from '../../../database/statement-pool.js';
import { NO_TENANT } from '../../job.js';
import type { Claim } from './claim.js';
import { Line, UNKNOWN_PACE_MS, type Lines } from './line.js';
import type { Loan, Share } from './loan.js';
import { Watch } from './watch.js';

/** How long a stuck line that holds nothing waits, before it tries a spare connection. */
const TRY_AGAIN_MS = 3000;

/**
 * Lends the service's connections to handlers, in three shares of the pool:
 *
 * - `common`, three fifths, goes to the line that holds the fewest.
 * - `spare`, a fifth, goes only to a line that holds none, so that it need not wait for slow ones.
 * - `requests`, the rest, is left to code that is no handler.
 *
 * A call that holds a connection and needs another goes first, or all might hold one and wait. One
 * such call at a time may use the share of requests. `Watch` takes connections back from the stuck.
 */
export class Arbiter {
  readonly size: number;
  readonly max: Record<'common' | 'spare', number>;
  readonly lines: Line[] = [];
  /** Oldest first. */
  readonly lent: Loan[] = [];
  readonly watch: Watch;
  /** When a common connection was last given back of its own accord, or else all were free. */
  movedAt = 0;

  private readonly byType = new Map<string, Lines>();
  private readonly out: Record<Share, number> = { common: 0, spare: 0, requests: 0 };
  private waiting = 0;

  constructor(
    readonly pool: pg.Pool,
    library: StatementPool,
  ) {
    const size = (this.size = pool.options.max);
    const common = Math.max(1, Math.floor(0.6 * size));
    this.max = { common, spare: Math.floor((size - common) / 2) };
    this.watch = new Watch(this, library);
  }

  get isIdle(): boolean {
    return this.waiting === 0 && this.lent.length === 0;
  }

  linesOf(type: string): Lines {
    let lines = this.byType.get(type);
    if (lines) return lines;
    lines = { transactions: new Line(type), newcomers: new Line(type), queries: new Line(type) };
    this.byType.set(type, lines);
    this.lines.push(lines.transactions, lines.newcomers, lines.queries);
    return lines;
  }

  isNewcomer({ tenant }: Claim, line: Line): boolean {
    if (tenant === NO_TENANT || line.held === 0 || !this.isFull('common')) return false;
    return !this.lent.some((loan) => loan.line === line && loan.claim.tenant === tenant);
  }

  ask(loan: Loan): void {
    const { line } = loan;
    this.watch.start();
    if (line.held + line.waiting === 0) line.movedAt = loan.since;
    if (this.waiting === 0 && !line.isStuck && !this.isFull('common')) {
      return this.lend(loan, 'common');
    }
    line.push(loan);
    this.waiting++;
    this.serve();
  }

  takeBack(loan: Loan): void {
    const { line, claim, share } = loan;
    if (!share) this.leaveLine(loan);
    loan.state = 'ended';
    if (!share) return;
    this.lent.splice(this.lent.indexOf(loan), 1);
    this.out[share]--;
    line.held--;
    claim.held--;
    const now = performance.now();
    line.paceMs = now - loan.since;
    if (loan.isWanted) line.movedAt = now;
    if (loan.isWanted && share === 'common') this.movedAt = now;
    this.serve();
  }

  serve(): void {
    while (this.waiting > 0 && (this.serveHolder() || this.serveCommon() || this.serveSpare()));
  }

  /** A pool too small for spare connections lends that of the requests, once nothing else moves. */
  serveAsLastResort(): void {
    if (this.max.spare === 0 && this.lent.length < this.size) this.lendSpare();
  }

  private serveHolder(): boolean {
    let next: Loan | undefined;
    for (const { claim, guest = claim } of this.lent) {
      // The one that has the most is likely to be the first to give them back.
      if (!next || guest.held > next.claim.held) next = guest.needed ?? claim.needed ?? next;
    }
    const share = next && this.shareFor(next.claim);
    if (next && share) this.lendInLine(next, share);
    return share !== undefined;
  }

  private shareFor(holder: Claim): Share | undefined {
    // The pool's own timeout then tells it that it asks too much.
    if (this.lent.length >= this.size) return holder.holdsAll ? 'requests' : undefined;
    if (!this.isFull('common')) return 'common';
    if (!this.isFull('spare')) return 'spare';
    const isTaken = this.lent.some(({ share, claim }) => share === 'requests' && claim !== holder);
    return isTaken ? undefined : 'requests';
  }

  private serveCommon(): boolean {
    if (this.isFull('common') || this.lent.length >= this.size) return false;
    let next: Line | undefined;
    let stuckMayGo: boolean | undefined;
    for (const line of this.lines) {
      if (line.waiting === 0 || (line.isStuck && !(stuckMayGo ??= this.stuckMayGo()))) continue;
      if (!next || (line.held - next.held || line.servedAt - next.servedAt) < 0) next = line;
    }
    if (next) this.lendInLine(next.first as Loan, 'common');
    return next !== undefined;
  }

  /** Stuck lines go on trying, between them on half of the common connections. */
  private stuckMayGo(): boolean {
    if (performance.now() < this.watch.restsUntil) return false;
    const stuck = this.lent.filter(({ isBlocked, line }) => isBlocked || line.isStuck);
    return stuck.length < this.max.common / 2;
  }

  private serveSpare(): boolean {
    if (this.isFull('spare') || this.lent.length >= this.size) return false;
    return this.lendSpare() || this.tryStuckLine();
  }

  /** Only a call can show that a line's trouble is over, and the common connections may not move. */
  private tryStuckLine(): boolean {
    if (this.out.spare >= this.max.spare / 2) return false;
    let next: Line | undefined;
    for (const line of this.lines) {
      if (line.waiting === 0 || line.held > 0) continue;
      if (!next || line.servedAt < next.servedAt) next = line;
    }
    if (!next || performance.now() - next.servedAt < TRY_AGAIN_MS) return false;
    this.lendInLine(next.first as Loan, 'spare');
    return true;
  }

  /**
   * Quick lines go first, until a slow one has waited for a while. Among equals the latest does,
   * since those before it came with whatever is stuck.
   */
  private lendSpare(): boolean {
    const now = performance.now();
    const rank = ({ paceMs, servedAt }: Line): number =>
      Math.min(paceMs, UNKNOWN_PACE_MS) - Math.min(now - servedAt, 2 * UNKNOWN_PACE_MS);
    let next: Line | undefined;
    for (const line of this.lines) {
      if (line.waiting === 0 || line.held > 0 || line.isStuck) continue;
      if (!next || (rank(line) - rank(next) || next.servedAt - line.servedAt) < 0) next = line;
    }
    if (next) this.lendInLine(next.first as Loan, 'spare');
    return next !== undefined;
  }

  private isFull(share: 'common' | 'spare'): boolean {
    return this.out[share] >= this.max[share];
  }

  private leaveLine(loan: Loan): void {
    loan.line.remove(loan);
    this.waiting--;
  }

  private lendInLine(loan: Loan, share: Share): void {
    this.leaveLine(loan);
    loan.line.servedAt = loan.since = performance.now();
    this.lend(loan, share);
  }

  private lend(loan: Loan, share: Share): void {
    if (this.lent.length === 0) this.movedAt = loan.since;
    loan.state = 'lent';
    loan.share = share;
    this.lent.push(loan);
    this.out[share]++;
    loan.line.held++;
    loan.claim.held++;
    loan.admit();
  }
}
