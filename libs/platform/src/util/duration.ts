import ms from 'ms';

/** A length of time with its unit, such as `'250ms'`, `'5s'` or `'7d'`. */
export type Duration = `${number}${'ms' | 's' | 'm' | 'h' | 'd'}`;

/** A century. Far beyond it, adding a duration to a timestamp fails in Postgres. */
const MAX_MILLIS = ms('36500d');

export function isDuration(text: string): text is Duration {
  // A bare number is refused: half of its readers would take it for seconds.
  return /^\d{1,20}(\.\d{1,20})?(ms|s|m|h|d)$/.test(text) && ms(text as Duration) <= MAX_MILLIS;
}

export function toMillis(duration: Duration): number {
  if (!isDuration(duration)) {
    throw new TypeError(
      `"${String(duration)}" is not a duration such as 250ms, 5s, 10m, 2h or 7d, up to 36500d`,
    );
  }
  return ms(duration);
}

/** The shortest exact spelling of a length of time. */
export function formatMillis(millis: number): string {
  return millis % 1000 === 0 ? `${millis / 1000}s` : `${millis}ms`;
}
