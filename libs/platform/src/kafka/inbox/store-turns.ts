import { Budget } from '../../util/budget.js';
import { isMuch, type Message } from '../client/index.js';

/** Of the library's six connections. The others are left for reading and ending jobs. */
const CONNECTIONS = 4;

/** Lets the stores of all topics take turns at decoding and at the library's connections. */
export class StoreTurns {
  readonly all = new Budget(CONNECTIONS);
  /** So that a small store need not wait for a large one. */
  readonly large = new Budget(CONNECTIONS - 1);

  /** A store that has timed out will probably hang again, so those get only half. */
  private readonly afterFailure = new Budget(CONNECTIONS / 2);
  private readonly failing = new Set<string>();

  async run<T>(topic: string, messages: Message[], store: () => Promise<T>): Promise<T> {
    const small = (): Promise<T> => this.all.run(store);
    const inTurn = isMuch(messages) ? (): Promise<T> => this.large.run(small) : small;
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
