import { Turns } from '../../../util/turns.js';
import type { Loan } from './loan.js';

/** How long a type's jobs commit apart after one has kept its neighbours waiting. */
const APART_MS = 5000;
/** What is assumed of a line that has never given a connection back. */
export const UNKNOWN_PACE_MS = 500;

/** Calls of one type that wait for a connection, or for a place in another's commit. */
export class Line {
  waiting = 0;
  held = 0;
  /** From when a call had to give its connection up, until one ends by itself. */
  isStuck = false;
  /** For how long the last connection was kept. */
  paceMs = UNKNOWN_PACE_MS;
  /** When it last got a connection, or else began to wait. */
  servedAt = 0;
  /** When it last gave one back of its own accord, or else became busy. */
  movedAt = 0;

  private readonly turns = new Turns<Loan>();
  private apartUntil = 0;

  constructor(readonly type: string) {}

  /** The next in turn. Those that were served out of turn, or aborted, are dropped here. */
  get first(): Loan | undefined {
    while (this.turns.first && this.turns.first.state !== 'waiting') this.turns.take();
    return this.turns.first;
  }

  push(loan: Loan): void {
    if (this.waiting++ === 0) this.servedAt = loan.since;
    this.turns.push(loan.claim.tenant, loan);
  }

  remove(loan: Loan): void {
    if (this.first === loan) this.turns.take();
    this.waiting--;
  }

  /** The next in turn, if it may join another's commit. */
  get sharer(): Loan | undefined {
    const { first } = this;
    return first?.transaction?.shares && performance.now() >= this.apartUntil ? first : undefined;
  }

  stalled(): void {
    this.apartUntil = performance.now() + APART_MS;
  }
}

/** Each is served like a type of its own, so that none is stuck behind another. */
export interface Lines {
  /** Of `job.transaction`. */
  transactions: Line;
  /** Of a tenant that has no connection while others of its type have. */
  newcomers: Line;
  /** All else. A transaction may be waiting for one of these, as when jobs share a cache. */
  queries: Line;
}
