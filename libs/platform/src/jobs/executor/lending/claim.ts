import { Borrower, type Permit } from '../../../execution/borrower.js';
import { NO_TENANT } from '../../job.js';
import type { SharedCommit } from '../shared-commit.js';
import type { Arbiter } from './arbiter.js';
import type { Line, Lines } from './line.js';
import { Loan } from './loan.js';

/** What the arbiter may ask of a call. */
export interface Caller {
  /** Whether it could be stopped now and run again later. */
  readonly canGiveWay: boolean;
  abort(reason: Error): void;
}

/** The connections that one call of a handler has or waits for, and how long it has waited. */
export class Claim extends Borrower {
  tenant = NO_TENANT;
  /** Oldest first. */
  readonly loans: Loan[] = [];
  /** How many of them are lent. */
  held = 0;
  /** Code that outlives its call still takes turns. */
  state: 'running' | 'ended' | 'aborted' = 'running';

  private readonly used: Line[] = [];
  /** Lent to the job's transaction, which is about to ask the pool. */
  private reserved: Loan | undefined;
  private waited = 0;
  private waitsSince: number | undefined;

  constructor(
    private readonly arbiter: Arbiter,
    private readonly lines: Lines,
    readonly caller: Caller,
  ) {
    super();
  }

  /** The time that does not count towards the call's timeout. */
  get waitedMs(): number {
    return this.waited + this.waitingMs;
  }

  /** For how long it has done nothing but wait. */
  get waitingMs(): number {
    return this.waitsSince === undefined ? 0 : performance.now() - this.waitsSince;
  }

  /** Whether no wait could get it another connection. */
  get holdsAll(): boolean {
    return this.loans.filter((loan) => loan.connection).length >= this.arbiter.size;
  }

  /** What it waits for, if it runs no query and so may give nothing back before it has that. */
  get needed(): Loan | undefined {
    if (this.held === this.loans.length) return undefined;
    if (this.loans.some((loan) => loan.state === 'lent' && !loan.isIdle)) return undefined;
    return this.loans.find((loan) => loan.state === 'waiting');
  }

  override queueFor(
    pool: object,
    go: (permit?: Permit) => void,
    fail: (error: Error) => void,
  ): void {
    if (pool !== this.arbiter.pool) return go();
    const { reserved } = this;
    this.reserved = undefined;
    if (reserved) {
      reserved.refuse = fail;
      return go(reserved);
    }
    // Not at once: the pool announces a release before it has the connection back.
    const admit = (): void => queueMicrotask(() => go(loan));
    const loan = new Loan(this, this.lines.queries, admit, fail);
    this.ask(loan);
  }

  /** For `job.transaction`. Its loan is for `take`, unless `admit` is given a commit to join. */
  queueTransaction(
    transaction: Loan['transaction'],
    admit: (commit?: SharedCommit) => void,
    refuse: (reason: Error) => void,
  ): Loan {
    const { transactions, newcomers } = this.lines;
    const line = this.arbiter.isNewcomer(this, transactions) ? newcomers : transactions;
    const loan = new Loan(this, line, admit, refuse, transaction);
    this.ask(loan);
    return loan;
  }

  /** Has `connect` use a loan that is lent already. */
  take<T>(loan: Loan, connect: () => Promise<T>): Promise<T> {
    this.reserved = loan;
    return connect();
  }

  giveBack(loan: Loan): void {
    if (this.reserved === loan) this.reserved = undefined;
    this.loans.splice(this.loans.indexOf(loan), 1);
    this.arbiter.takeBack(loan);
    this.checkClock();
  }

  /** The clock stops while the call waits for a connection and runs no query on another. */
  checkClock(): void {
    const isWaiting =
      this.loans.some((loan) => !loan.connection) &&
      this.loans.every((loan) => !loan.connection || loan.isIdle);
    if (isWaiting) this.waitsSince ??= performance.now();
    else this.resumeClock();
  }

  resumeClock(): void {
    this.waited = this.waitedMs;
    this.waitsSince = undefined;
  }

  /** The handler has returned or thrown by itself. */
  end(): void {
    if (this.state !== 'running') return;
    this.state = 'ended';
    for (const line of this.used) line.isStuck = false;
  }

  /** Ends its waits. The connections that it does not give back soon, `Watch` closes. */
  abort(reason: Error): void {
    this.state = 'aborted';
    // Newest first, or a loan that it gives back would be lent to it again.
    for (const loan of [...this.loans].reverse()) {
      loan.abortedAt ??= performance.now();
      if (loan.connection) continue;
      loan.end();
      loan.refuse(reason);
    }
  }

  private ask(loan: Loan): void {
    if (!this.used.includes(loan.line)) this.used.push(loan.line);
    this.loans.push(loan);
    this.checkClock();
    this.arbiter.ask(loan);
  }
}
