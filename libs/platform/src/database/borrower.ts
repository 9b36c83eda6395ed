import { logFields } from '../observability/context.js';

// It rides on the log's fields, since each further AsyncLocalStorage slows every promise.
const BORROWER = Symbol('borrower');

/**
 * One call of a handler, as the pools see it. A lost connection may reach the handler as some other
 * error, or be caught there, so the connection tells its borrower directly.
 */
export class Borrower {
  /** The first outage that the call has met. */
  outage: Promise<Error | undefined> | undefined;

  static current(): Borrower | undefined {
    return (logFields.getStore() as { [BORROWER]?: Borrower } | undefined)?.[BORROWER];
  }

  /** Runs `work` as this borrower, with `fields` on its log lines. */
  run(fields: Record<string, unknown>, work: () => void): void {
    logFields.run(Object.assign(fields, { [BORROWER]: this }), work);
  }

  /** A promise, where the server has yet to say whether it was an outage. */
  meet(outage: Error | Promise<Error | undefined>): void {
    this.outage = Promise.resolve(this.outage).then((earlier) => earlier ?? outage);
  }
}
