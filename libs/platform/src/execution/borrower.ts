/**
 * One call of a handler, as the pools see it. A lost connection may reach the handler as some other
 * error, or be caught there, so the connection tells its borrower directly.
 */
export class Borrower {
  /** The first outage that the call has met. */
  outage: Promise<Error | undefined> | undefined;

  /** A promise, where the server has yet to say whether it was an outage. */
  meet(outage: Error | Promise<Error | undefined>): void {
    this.outage = Promise.resolve(this.outage).then((earlier) => earlier ?? outage);
  }
}
