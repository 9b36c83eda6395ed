import type { Action, Listing, Selection } from '@app/platform/ops/api';

/** A request may have 32 kB, which leaves room for the longest error beside these. */
const REQUEST_BYTES = 16_000;

export type Listed = Extract<Selection, { ids: string[] }>;

const bytesOf = (text: string): number => new TextEncoder().encode(JSON.stringify(text)).length + 1;

/**
 * The requests for an action, in order. Each names the errors that were shown, so that a job which
 * has another by then is left alone. `replaceable` is the jobs' type, if newer ones replace them.
 */
export function selectionsOf(action: Action, listing: Listing, replaceable?: string): Listed[] {
  // A retry loses nothing, and an error with a time in it is never the same on the next attempt.
  const isExact = action !== 'retry';
  const batches: { jobs: Listing['jobs']; errors: Set<string>; bytes: number }[] = [];
  for (const job of listing.jobs) {
    let batch = batches.at(-1);
    if (!batch || batch.bytes > REQUEST_BYTES) {
      batches.push((batch = { jobs: [], errors: new Set(), bytes: 0 }));
    }
    const error = listing.errors[isExact ? job.error : 0] ?? '';
    batch.bytes += bytesOf(job.id) + (replaceable ? bytesOf(job.group) : 0);
    if (!batch.errors.has(error)) batch.bytes += bytesOf(error);
    batch.errors.add(error);
    batch.jobs.push(job);
  }
  return batches.map(({ jobs, errors }) => ({
    ids: jobs.map(({ id }) => id),
    ...(isExact ? { errors: [...errors] } : { like: listing.errors[0] }),
    ...(replaceable && { successors: { type: replaceable, groups: jobs.map((it) => it.group) } }),
  }));
}
