export interface Backoff {
  initialMs: number;
  maxMs: number;
}

/** Doubles with each failure. The jitter keeps those who failed together from retrying together. */
export function backoffDelay({ initialMs, maxMs }: Backoff, failures: number): number {
  const ceiling = Math.min(maxMs, initialMs * 2 ** Math.min(failures - 1, 40));
  return Math.round(ceiling * (0.5 + Math.random() / 2));
}
