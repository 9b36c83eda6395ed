import type { Entry, Outcome } from '@app/platform/ops/api';
import { isPublished } from '@app/platform/tooling/history';
import { age } from '../parts/format.js';

/** The style of each outcome, and what it means. */
export const OUTCOMES: Record<Outcome, [tone: string, meaning: string]> = {
  done: ['done', 'It succeeded'],
  dropped: ['muted', 'It was invalid at first, and then the filter dropped it'],
  refused: ['blocked', 'It could not be read, and became a dead letter'],
  dead: ['dead', 'It failed for good, and became a dead letter'],
  replaced: ['muted', 'A newer job took its place'],
  cancelled: ['muted', 'The timer was cancelled'],
  retried: ['retrying', 'An operator had it run again'],
  skipped: ['dead', 'An operator made it a dead letter'],
  replayed: ['retrying', 'An operator put the dead letter back'],
  discarded: ['muted', 'An operator deleted the dead letter'],
  expired: ['muted', 'The dead letter was past its retention'],
  waiting: ['pending', 'It waits in its group, or is running'],
  delayed: ['pending', 'It joins its group at this time'],
  retrying: ['retrying', 'It has failed, and waits for its next attempt'],
  blocked: ['blocked', 'It has failed, and holds its group until an operator acts'],
};

export function outcomeOf(entry: Pick<Entry, 'type' | 'outcome'>): string {
  return entry.outcome === 'done' && isPublished(entry) ? 'published' : entry.outcome;
}

const days = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium' });
const moments = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'long' });
const clock = new Intl.DateTimeFormat('en-GB', {
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  fractionalSecondDigits: 3,
});

export const dayOf = (time: string): string => days.format(new Date(time));
export const momentOf = (time: string): string => moments.format(new Date(time));
export const clockOf = (time: string): string => clock.format(new Date(time));

/** Such as "12 ms". Clocks of two databases may differ, so it is never below zero. */
export function between(from: string, to: string): string {
  const millis = Math.max(0, Date.parse(to) - Date.parse(from));
  return millis < 1000 ? `${millis} ms` : age(millis / 1000);
}
