import ms from 'ms';

/** A length of time with its unit, such as `'250ms'`, `'5s'` or `'7d'`. */
export type Duration = `${number}${'ms' | 's' | 'm' | 'h' | 'd'}`;

/** A century. Far beyond it, adding a duration to a timestamp fails in Postgres. */
const MAX_MILLIS = ms('36500d');

/** Tells whether text is a duration with its unit, of at most 36,500 days. */
export function isDuration(text: string): text is Duration {
  // A bare number is refused: half of its readers would take it for seconds.
  return /^\d{1,20}(\.\d{1,20})?(ms|s|m|h|d)$/.test(text) && ms(text as Duration) <= MAX_MILLIS;
}

/** A duration in milliseconds. It throws if `isDuration` refuses the text. */
export function toMillis(duration: Duration): number {
  if (!isDuration(duration)) {
    throw new TypeError(
      `"${String(duration)}" is not a duration such as 250ms, 5s, 10m, 2h or 7d, up to 36500d`,
    );
  }
  return ms(duration);
}

/** A wait that is worked out as the code runs: a duration, or milliseconds, as from a setting. */
export type Delay = Duration | number;

export function delayMillis(delay: Delay): number {
  if (typeof delay !== 'number') return toMillis(delay);
  if (delay >= 0 && delay <= MAX_MILLIS) return delay;
  throw new TypeError(`${delay} is not a number of milliseconds from 0 up to 36500 days`);
}

/** The shortest exact spelling of a length of time. */
export function formatMillis(millis: number): string {
  return millis % 1000 === 0 ? `${millis / 1000}s` : `${millis}ms`;
}

/** A measured time, as a message gives it. */
export function inSeconds(millis: number): string {
  return `${Math.round(millis / 1000)} s`;
}
