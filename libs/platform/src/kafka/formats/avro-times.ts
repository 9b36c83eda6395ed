// Avro counts time in integers. In JSON it is ISO 8601 text, with every digit kept.

const NANOS_PER_SECOND = 1_000_000_000n;
const NANOS_PER_DAY = 86_400n * NANOS_PER_SECOND;
const INSTANT = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d)$/;

export interface TimeType {
  /** An example, for errors. */
  example: string;
  /** Undefined for a count that no such text stands for, as the largest long often does. */
  toText(count: bigint): string | undefined;
  /** Undefined for other text, and for a time that is finer than the unit. */
  fromText(text: string): bigint | undefined;
}

/** A type whose text is that of an instant, less `before` and `after`. */
function timeType(unit: bigint, before: string, after: string): TimeType {
  const decimals = Math.max(3, 10 - String(unit).length);
  const toText = (count: bigint): string | undefined => {
    const nanos = count * unit;
    const fraction = ((nanos % NANOS_PER_SECOND) + NANOS_PER_SECOND) % NANOS_PER_SECOND;
    const date = new Date(Number((nanos - fraction) / 1_000_000n));
    const digits = String(fraction).padStart(9, '0').slice(0, decimals);
    const text = (date.toJSON() as string | null)?.replace('.000Z', `.${digits}Z`) ?? '';
    const fits = INSTANT.test(text) && text.startsWith(before);
    return fits ? text.slice(before.length, text.length - after.length) : undefined;
  };
  const fromText = (text: string): bigint | undefined => {
    const [, seconds, fraction = '', zone] = INSTANT.exec(before + text + after) ?? [];
    const millis = Date.parse(`${seconds}${zone}`);
    // Date.parse takes 30 February for a day in March.
    if (Number.isNaN(millis) || !new Date(`${seconds}Z`).toJSON().startsWith(`${seconds}`))
      return undefined;
    const nanos = BigInt(millis) * 1_000_000n + BigInt(fraction.padEnd(9, '0'));
    return nanos % unit === 0n ? nanos / unit : undefined;
  };
  return { example: toText(0n) ?? '', toText, fromText };
}

/** By the name of the logical type. */
export const TIME_TYPES = new Map<string | undefined, TimeType>([
  ['date', timeType(NANOS_PER_DAY, '', 'T00:00:00.000Z')],
  ...Object.entries({ millis: 1_000_000n, micros: 1000n, nanos: 1n }).flatMap(
    ([name, unit]): [string, TimeType][] => [
      [`timestamp-${name}`, timeType(unit, '', '')],
      [`local-timestamp-${name}`, timeType(unit, '', 'Z')],
      [`time-${name}`, timeType(unit, '1970-01-01T', 'Z')],
    ],
  ),
]);
