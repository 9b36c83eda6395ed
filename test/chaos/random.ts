import { createHash } from 'node:crypto';

/** A stream of choices that its seed and name determine. */
export class Random {
  private drawn = 0;

  constructor(
    private readonly seed: number,
    private readonly name: string,
  ) {}

  /** From 0 up to, but not including, 1. */
  fraction() {
    const hash = createHash('sha256').update(`${this.seed} ${this.name} ${this.drawn++}`);
    return hash.digest().readUInt32BE() / 2 ** 32;
  }

  below(limit: number) {
    return Math.floor(this.fraction() * limit);
  }

  chance(probability: number) {
    return this.fraction() < probability;
  }

  pick<T>(items: readonly T[]) {
    return items[this.below(items.length)] as T;
  }

  shuffled<T>(items: readonly T[]) {
    const left = [...items];
    return items.flatMap(() => left.splice(this.below(left.length), 1));
  }
}
