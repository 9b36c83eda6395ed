import type { Connection } from '../../../database/internals/connection.js';
import type { Permit } from '../../../execution/borrower.js';
import type { SharedCommit, Sharers } from '../shared-commit.js';
import type { Claim } from './claim.js';
import type { Line } from './line.js';

/** The part of the pool that a connection counts against. `Arbiter` says who gets which. */
export type Share = 'common' | 'spare' | 'requests';

/** A call's wish for one connection, from when it asks until it gives it back. */
export class Loan implements Permit, Sharers {
  state: 'waiting' | 'lent' | 'ended' = 'waiting';
  share: Share | undefined;
  /** Set once the pool has delivered it. */
  connection: Connection | undefined;
  /** When it asked, then when it was lent, and then when it got its connection. */
  since = performance.now();
  /** Whether it was last seen waiting for a lock. */
  isBlocked = false;
  /** The latest call to work on its connection, in a shared commit. */
  guest: Claim | undefined;
  abortedAt: number | undefined;

  constructor(
    readonly claim: Claim,
    readonly line: Line,
    /** With a commit, it is to join that and take no connection. */
    readonly admit: (commit?: SharedCommit) => void,
    public refuse: (reason: Error) => void,
    /** If it is for `job.transaction`. */
    readonly transaction?: { readonly shares: boolean },
  ) {}

  get isWanted(): boolean {
    return this.abortedAt === undefined;
  }

  get outwaitsPool(): boolean {
    return !this.claim.holdsAll;
  }

  /** Whether it has its connection, and Postgres has nothing to do there until the call goes on. */
  get isIdle(): boolean {
    return (
      this.connection !== undefined &&
      (this.connection.readyForQuery || this.connection.isStreaming)
    );
  }

  use(connection: object): void {
    this.connection = connection as Connection;
    this.since = performance.now();
    this.claim.resumeClock();
  }

  offer(commit: SharedCommit): boolean {
    const { sharer } = this.line;
    this.guest = sharer?.claim;
    sharer?.end();
    sharer?.admit(commit);
    return sharer !== undefined;
  }

  stalled(): void {
    this.line.stalled();
  }

  end(): void {
    if (this.state !== 'ended') this.claim.giveBack(this);
  }
}
