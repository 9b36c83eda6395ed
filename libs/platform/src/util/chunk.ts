/** Splits `items`, in order, into chunks of at most `limit`. A heavier item gets its own chunk. */
export function chunkBy<T>(items: Iterable<T>, limit: number, weigh: (item: T) => number): T[][] {
  const chunks: T[][] = [];
  let chunk: T[] | undefined;
  let weight = 0;
  for (const item of items) {
    const itemWeight = weigh(item);
    if (!chunk || weight + itemWeight > limit) {
      chunks.push((chunk = []));
      weight = 0;
    }
    chunk.push(item);
    weight += itemWeight;
  }
  return chunks;
}
