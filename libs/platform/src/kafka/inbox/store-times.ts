const STORES_KEPT = 1000;

interface Store {
  records: number;
  msPerRecord: number;
}

/** How long this instance's latest stores took, by topic. */
export class StoreTimes {
  private readonly byTopic = new Map<string, Store[]>();

  add(topic: string, records: number, millis: number): void {
    if (records === 0) return;
    const stores = this.byTopic.get(topic) ?? [];
    this.byTopic.set(topic, stores);
    if (stores.push({ records, msPerRecord: millis / records }) > STORES_KEPT) stores.shift();
  }

  /** The time per record that 95% of the records stayed within. Null before the first. */
  summary(topic: string): { records: number; p95Ms: number | null; storeSize: number } {
    const stores = (this.byTopic.get(topic) ?? []).toSorted(
      (a, b) => a.msPerRecord - b.msPerRecord,
    );
    const records = stores.reduce((sum, store) => sum + store.records, 0);
    let seen = 0;
    const p95 = stores.find((store) => (seen += store.records) >= 0.95 * records);
    return { records, p95Ms: p95?.msPerRecord ?? null, storeSize: p95?.records ?? 0 };
  }
}
