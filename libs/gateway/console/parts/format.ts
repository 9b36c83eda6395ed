import { serverTime } from '../data/clock.js';
import type { Known } from '../model/known.js';

const SYSTEM_ERRORS: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was broken',
  ETIMEDOUT: 'the connection timed out',
  EHOSTUNREACH: 'its host cannot be reached',
  ENOTFOUND: 'its host name is not known',
  EAI_AGAIN: 'its host name cannot be looked up',
};

const conjunction = new Intl.ListFormat('en-GB');
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export function count(value: number): string {
  return value.toLocaleString('en');
}

export function short(value: number): string {
  return compact.format(value < 10 ? Math.round(value * 10) / 10 : Math.round(value));
}

export function rate(perSecond: number): string {
  return `${short(perSecond)}/s`;
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
}

/** A number of jobs, of which a `capped` one is as many as were counted. */
export function size(jobs: number, capped = false): string {
  return capped ? `${count(jobs)}+ jobs` : plural(jobs, 'job');
}

export function age(seconds: number): string {
  if (seconds < 120) return `${short(seconds)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  if (seconds < 172_800) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86_400)} d`;
}

/** Such as "12 s old". */
export function ageOf({ ageMs }: Known<unknown>): string {
  return `${age(Math.ceil(ageMs / 1000))} old`;
}

/** A dash for what is not known, since a zero would look like good news. */
export function figure(
  known: Known<number> | undefined,
  format: (value: number) => string,
): string {
  return known ? `${known.estimated ? '~' : ''}${format(known.value)}` : '–';
}

export function list(names: string[]): string {
  return conjunction.format(names);
}

/** Puts a code such as ECONNREFUSED into words, and keeps the original for its address. */
export function plainCause(cause: string): string {
  const words = Object.entries(SYSTEM_ERRORS).find(([code]) => cause.includes(code))?.[1];
  return words ? `${words} (${cause})` : cause.replace(/\.$/, '');
}

/** Such as "5 s ago" or "in 2 min". */
export function relative(time: string): string {
  const seconds = Math.round((Date.parse(time) - serverTime()) / 1000);
  if (seconds === 0) return 'now';
  return seconds > 0 ? `in ${age(seconds)}` : `${age(-seconds)} ago`;
}
