/** Leave for a handler to take one connection from a pool. */
export interface Permit {
  /** False once the call has been aborted. */
  readonly isWanted: boolean;
  /** Whether to go on waiting after the pool's own timeout, because others have its connections. */
  readonly outwaitsPool: boolean;
  use(connection: object): void;
  /** The connection is back in the pool, or never came. */
  end(): void;
}

/**
 * One call of a handler, as the pools see it. A lost connection may reach the handler as some other
 * error, or be caught there, so the connection tells its borrower directly.
 */
export abstract class Borrower {
  /** The first outage that the call has met. */
  outage: Promise<Error | undefined> | undefined;

  /** A promise, where the server has yet to say whether it was an outage. */
  meet(outage: Error | Promise<Error | undefined>): void {
    this.outage = Promise.resolve(this.outage).then((earlier) => earlier ?? outage);
  }

  /** Calls `go` when it is the call's turn, and `fail` if it is aborted before it has a connection. */
  abstract queueFor(
    pool: object,
    go: (permit?: Permit) => void,
    fail: (error: Error) => void,
  ): void;
}
