import { setImmediate } from 'node:timers/promises';

interface Gathering<Item, Result> {
  items: Item[];
  result: Promise<Result>;
  flush(): void;
}

/**
 * Lets many callers share one write. Items gather while the previous write is under way, so a
 * lone item waits for no timer and batches grow with the load. A batch that reaches `full` items
 * goes at once, beside the previous one, so that the server works while more are gathered.
 */
export class Batcher<Item, Result> {
  private gathering: Gathering<Item, Result> | undefined;
  private previous: Promise<unknown> = Promise.resolve();
  private readonly unwritten = new Set<Promise<unknown>>();

  constructor(
    private readonly write: (items: Item[]) => Promise<Result>,
    private readonly full = Infinity,
  ) {}

  /** Resolves with the result of the whole write that carried `item`. */
  add(item: Item): Promise<Result> {
    const gathering = (this.gathering ??= this.gather());
    if (gathering.items.push(item) >= this.full) gathering.flush();
    return gathering.result;
  }

  /** Resolves once all that was added so far is written, or has failed. */
  async written(): Promise<void> {
    await Promise.all(this.unwritten);
  }

  private gather(): Gathering<Item, Result> {
    const items: Item[] = [];
    let flush = (): void => undefined;
    const flushed = new Promise<void>((resolve) => {
      flush = () => {
        if (this.gathering?.items === items) this.gathering = undefined;
        resolve();
      };
    });
    const result = flushed.then(() => this.write(items));
    void this.previous.then(() => setImmediate()).then(flush);
    const forget = (): boolean => this.unwritten.delete(settled);
    const settled = result.then(forget, forget);
    this.unwritten.add((this.previous = settled));
    return { items, result, flush };
  }
}
