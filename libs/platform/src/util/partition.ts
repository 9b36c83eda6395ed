const MULTIPLIER = 0x5bd1e995;
const SEED = 0x9747b28c;

/** The partition that Kafka's Java client picks for a key: MurmurHash2, made positive. */
export function partitionOf(key: string | Buffer, partitions: number): number {
  const bytes = Buffer.from(key);
  const tail = bytes.length % 4;
  const whole = bytes.length - tail;
  let hash = SEED ^ bytes.length;
  for (let at = 0; at < whole; at += 4) {
    const word = Math.imul(bytes.readInt32LE(at), MULTIPLIER);
    hash = Math.imul(hash, MULTIPLIER) ^ Math.imul(word ^ (word >>> 24), MULTIPLIER);
  }
  if (tail > 0) hash = Math.imul(hash ^ bytes.readUIntLE(whole, tail), MULTIPLIER);
  hash = Math.imul(hash ^ (hash >>> 13), MULTIPLIER);
  return ((hash ^ (hash >>> 15)) & 0x7fffffff) % partitions;
}
