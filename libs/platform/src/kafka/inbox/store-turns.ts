import { Budget } from '../../util/budget.js';

/** Of the library's six connections. The others are left for reading and ending jobs. */
const CONNECTIONS = 4;

/** Lets the stores of all topics take turns at decoding and at the library's connections. */
export class StoreTurns {
  private readonly all = new Budget(CONNECTIONS);
  /** A store that has timed out will probably hang again, so those get only half. */
  private readonly afterFailure = new Budget(CONNECTIONS / 2);
  private readonly failing = new Set<string>();

  async run<T>(topic: string, store: () => Promise<T>): Promise<T> {
    const inTurn = (): Promise<T> => this.all.run(store);
    try {
      const result = await (this.failing.has(topic) ? this.afterFailure.run(inTurn) : inTurn());
      this.failing.delete(topic);
      return result;
    } catch (error) {
      this.failing.add(topic);
      throw error;
    }
  }
}
