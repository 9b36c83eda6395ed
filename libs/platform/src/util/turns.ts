import { Fifo } from './fifo.js';

interface Line<Item> {
  key: string;
  items: Fifo<Item>;
}

/** A queue that goes round its keys, and takes the oldest item of each in turn. */
export class Turns<Item> {
  size = 0;

  private readonly lines = new Map<string, Line<Item>>();
  /** A line that was emptied out of turn stays here until its turn comes. */
  private readonly round = new Fifo<Line<Item>>();

  get first(): Item | undefined {
    return this.next()?.items.first;
  }

  countOf(key: string): number {
    return this.lines.get(key)?.items.size ?? 0;
  }

  push(key: string, item: Item): void {
    let line = this.lines.get(key);
    if (!line) {
      this.lines.set(key, (line = { key, items: new Fifo() }));
      this.round.push(line);
    }
    line.items.push(item);
    this.size++;
  }

  /** Takes `first`, and passes the turn on. */
  take(): Item | undefined {
    const line = this.next();
    if (!line) return undefined;
    if (this.round.size > 1) {
      this.round.dropFirst();
      this.round.push(line);
    }
    return this.takeOf(line.key);
  }

  /** Takes the oldest item of a key, out of turn. */
  takeOf(key: string): Item | undefined {
    const items = this.lines.get(key)?.items;
    if (!items?.size) return undefined;
    const item = items.first;
    items.dropFirst();
    this.size--;
    return item;
  }

  takeNewestOf(key: string): Item | undefined {
    const items = this.lines.get(key)?.items;
    if (!items?.size) return undefined;
    this.size--;
    return items.pop();
  }

  private next(): Line<Item> | undefined {
    for (let line; (line = this.round.first); this.round.dropFirst()) {
      if (line.items.size > 0) return line;
      this.lines.delete(line.key);
    }
    return undefined;
  }
}
