import ms from 'ms';

/** A length of time with its unit, such as `'250ms'`, `'5s'` or `'7d'`. */
export type Duration = `${number}${'ms' | 's' | 'm' | 'h' | 'd'}`;

export function isDuration(text: string): text is Duration {
  // A bare number is refused: half of its readers would take it for seconds.
  return /^\d+(\.\d+)?(ms|s|m|h|d)$/.test(text);
}

export function toMillis(duration: Duration): number {
  if (!isDuration(duration)) {
    throw new TypeError(`"${String(duration)}" is not a duration such as 250ms, 5s, 10m, 2h or 7d`);
  }
  return ms(duration);
}

/** The shortest exact spelling of a length of time. */
export function formatMillis(millis: number): string {
  return millis % 1000 === 0 ? `${millis / 1000}s` : `${millis}ms`;
}
