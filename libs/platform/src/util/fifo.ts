/** A queue. An array's `shift` takes time in proportion to what stays behind. */
export class Fifo<Item> {
  private items: (Item | undefined)[] = [];
  private head = 0;

  get first(): Item | undefined {
    return this.items[this.head];
  }

  get size(): number {
    return this.items.length - this.head;
  }

  /** Takes the newest item. There must be one. */
  pop(): Item {
    return this.items.pop() as Item;
  }

  push(item: Item): void {
    this.items.push(item);
  }

  dropFirst(): void {
    this.items[this.head++] = undefined;
    if (2 * this.head < this.items.length) return;
    this.items = this.items.slice(this.head);
    this.head = 0;
  }
}
