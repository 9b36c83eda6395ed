import { formatMillis } from '../../util/duration.js';
import type { Lane } from './lane.js';

// Waiting is what slots and limits are for, so only a standstill is worth a word.
const LIMIT_MS = 3000;
const SLOT_MS = 10_000;

/** What a lane's work waits for, if none of it has started for a while. */
export function stallOf(lane: Lane, limitProblem: string | undefined): string | undefined {
  const { type, policy } = lane.handler;
  const millis = performance.now() - (lane.stalledSince ?? Infinity);
  const waited = `"${type}" has waited ${Math.round(millis / 1000)} s`;
  if (!lane.hasSlot) {
    return millis < SLOT_MS
      ? undefined
      : `${waited} for a slot: none of its ${policy.concurrency} running calls has ended`;
  }
  if (!policy.limit || millis < LIMIT_MS) return undefined;
  const { name, jobs, perMs } = policy.limit;
  const limit = name ? `the limit "${name}"` : 'its rate limit';
  const cause = limitProblem ? `, which cannot be read: ${limitProblem}` : '';
  return `${waited} for ${limit} of ${jobs} in ${formatMillis(perMs)}${cause}`;
}
