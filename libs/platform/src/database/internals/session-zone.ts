import { appParser, stockParser } from './stock-types.js';

const DATE = 1082;
const DATE_ARRAY = 1182;
const TIMESTAMP = 1114;
const TIMESTAMP_ARRAY = 1115;
const TIMESTAMPTZ = 1184;
const TEXT_ARRAY = 1009;
const DAY_MS = 86_400_000;

/** What pg has made of a `date`: midnight in the process's zone, which may be another day in the session's. */
const days = new WeakSet<Date>();

/**
 * Reads and writes `timestamp` columns, which hold no zone, in the session's time zone. That is the
 * zone in which Postgres fills them with `now()`, where pg would use the process's. An app that has
 * set a parser for them has made its own choice, and keeps it.
 */
export class SessionZone {
  /** `offsetAt` gives the milliseconds by which the zone is ahead of UTC at a moment. */
  private constructor(private readonly offsetAt: (time: number) => number) {}

  /** Nothing where the zone is the process's own, since pg is then right by itself. */
  static of(name: string, offsetSeconds: number): SessionZone | undefined {
    const format = offsetFormat(name);
    // Postgres also takes offsets such as `UTC+3` for a zone.
    if (!format) return new SessionZone(() => offsetSeconds * 1000);
    const { timeZone } = format.resolvedOptions();
    if (timeZone === new Intl.DateTimeFormat().resolvedOptions().timeZone) return undefined;
    return new SessionZone(timeZone === 'UTC' ? () => 0 : (time) => offsetIn(format.format(time)));
  }

  /** By the id of the type that each reads. */
  readonly parsers = new Map<number, (text: string) => unknown>([
    [TIMESTAMP, (text) => appParser(TIMESTAMP)?.(text) ?? this.toDate(text)],
    [TIMESTAMP_ARRAY, (text) => this.readArray(text)],
    [DATE, (text) => readDays(DATE, text)],
    [DATE_ARRAY, (text) => readDays(DATE_ARRAY, text)],
  ]);

  /** A `Date` as text with the zone's offset, which suits `timestamp` and `timestamptz` alike. */
  readonly write = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(this.write);
    if (!(value instanceof Date) || days.has(value) || appParser(TIMESTAMP)) return value;
    const year = value.getUTCFullYear();
    // Postgres does not read the ISO form of other years.
    if (!(year > 1 && year < 9999)) return value;
    const offset = this.offsetAt(value.getTime());
    const clock = new Date(value.getTime() + offset).toISOString().slice(0, -1);
    return (
      clock + (offset < 0 ? '-' : '+') + new Date(Math.abs(offset)).toISOString().slice(11, 19)
    );
  };

  private readArray(text: string): unknown {
    const own =
      appParser(TIMESTAMP_ARRAY) ?? (appParser(TIMESTAMP) && stockParser(TIMESTAMP_ARRAY));
    const toDates = (it: unknown): unknown =>
      Array.isArray(it) ? it.map(toDates) : it && this.toDate(it as string);
    return own ? own(text) : toDates(stockParser(TEXT_ARRAY)(text));
  }

  private toDate(text: string): unknown {
    const asUtc = stockParser(TIMESTAMPTZ)(text.replace(/(?<=\d)( BC)?$/, '+00$1'));
    if (!(asUtc instanceof Date) || Number.isNaN(asUtc.getTime())) return asUtc;
    // Of an hour that is repeated, Postgres takes the second, and so does this.
    const clock = asUtc.getTime();
    const after = this.offsetAt(clock + DAY_MS);
    const holds = this.offsetAt(clock - after) === after;
    return new Date(clock - (holds ? after : this.offsetAt(clock - DAY_MS)));
  }
}

function readDays(type: number, text: string): unknown {
  const value = (appParser(type) ?? stockParser(type))(text);
  for (const it of [value].flat(Infinity)) if (it instanceof Date) days.add(it);
  return value;
}

function offsetFormat(timeZone: string): Intl.DateTimeFormat | undefined {
  // Intl reads a bare offset with the opposite sign to Postgres.
  if (/^[+-]/.test(timeZone)) return undefined;
  try {
    return new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    return undefined;
  }
}

/** From text such as `3/1/2026, GMT-05:00`. */
function offsetIn(text: string): number {
  const [, sign, hours = 0, minutes = 0, seconds = 0] =
    /GMT([+-])(\d+):(\d+)(?::(\d+))?/.exec(text) ?? [];
  const offset = ((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000;
  return sign === '-' ? -offset : offset;
}
