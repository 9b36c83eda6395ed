/**
 * One subscriber's view of one value. It holds a flag and no queue: changes that come while the
 * subscriber is busy become one event, read when the subscriber asks for it.
 */
export class Watch<Value> implements AsyncIterableIterator<Value> {
  // The first event is the value as it stands, so nothing is missed while a client (re)connects.
  private stale = true;
  private ended = false;
  /** Until then, a value that is missing is one that is still to come. */
  private hasExisted = false;
  private wake?: () => void;

  constructor(
    private readonly read: () => Promise<Value | null>,
    private readonly onEnd: () => void,
  ) {}

  /** `hasExisted` says that the value is known to have been there, as when its change is announced. */
  markChanged(hasExisted: boolean): void {
    this.hasExisted ||= hasExisted;
    this.stale = true;
    this.wake?.();
  }

  async next(): Promise<IteratorResult<Value>> {
    while (!this.ended) {
      if (!this.stale) {
        await new Promise<void>((resolve) => (this.wake = resolve));
        continue;
      }
      this.stale = false;
      // What is announced during the read may be too new for it.
      const { hasExisted } = this;
      const value = await this.read().catch(async (error: unknown) => {
        await this.return();
        throw error;
      });
      if (value !== null) {
        this.hasExisted = true;
        return { done: false, value };
      }
      if (hasExisted) return this.return();
    }
    return { done: true, value: undefined };
  }

  // An async generator would not do: it cannot be ended while it waits for the next change.
  return(): Promise<IteratorResult<Value>> {
    if (!this.ended) this.onEnd();
    this.ended = true;
    this.wake?.();
    return Promise.resolve({ done: true, value: undefined });
  }

  [Symbol.asyncIterator](): this {
    return this;
  }
}
