import { setImmediate } from 'node:timers/promises';

/**
 * Lets many callers share one write. Items gather while the previous write is under way, so a
 * lone item waits for no timer and batches grow with the load.
 */
export class Batcher<Item, Result> {
  private gathering: { items: Item[]; result: Promise<Result> } | undefined;
  private previous: Promise<unknown> = Promise.resolve();

  constructor(private readonly write: (items: Item[]) => Promise<Result>) {}

  /** Resolves with the result of the whole write that carried `item`. */
  add(item: Item): Promise<Result> {
    if (!this.gathering) {
      const items: Item[] = [];
      const result = this.writeNext(items);
      this.gathering = { items, result };
      this.previous = result.catch(() => undefined);
    }
    this.gathering.items.push(item);
    return this.gathering.result;
  }

  private async writeNext(items: Item[]): Promise<Result> {
    await this.previous;
    await setImmediate();
    this.gathering = undefined;
    return this.write(items);
  }
}
