import type { Turns } from '../../util/turns.js';
import type { Handler } from '../handlers.js';
import type { Job } from '../job.js';
import { isSuspect } from './crash-guard.js';
import type { Batch, Group } from './group.js';

const MAX_BATCH_BYTES = 4_000_000;

interface Room {
  jobs: number;
  bytes: number;
}

/** Takes groups in turn, for one call of the handler with at most `allowed` jobs. */
export function takeBatch(ready: Turns<Group>, handler: Handler, allowed: number): Batch {
  const batch: Batch = [];
  const room = { jobs: Math.min(allowed, handler.policy.batch), bytes: MAX_BATCH_BYTES };
  for (let group; (group = ready.first);) {
    const alone = group.alone || hasFailed(group.jobs[0] as Job);
    if (alone && batch.length > 0) break;
    ready.take();
    batch.push({ group, jobs: takeJobs(group, handler, room) });
    if (alone || room.jobs <= 0 || room.bytes <= 0) break;
  }
  return batch;
}

/** Divides a batch into its first `allowed` jobs, and the groups that have none of those. */
export function cutBatch(batch: Batch, allowed: number): [now: Batch, later: Batch] {
  const now: Batch = [];
  for (const slice of batch) {
    if (allowed <= 0) break;
    now.push({ ...slice, jobs: slice.jobs.slice(0, allowed) });
    allowed -= slice.jobs.length;
  }
  return [now, batch.slice(now.length)];
}

function takeJobs({ jobs }: Group, { type, policy }: Handler, room: Room): Job[] {
  const taken: Job[] = [];
  for (const job of jobs) {
    if (job.type !== type || (taken.length > 0 && hasFailed(job))) break;
    taken.push(job);
    room.bytes -= job.bytes;
    if (--room.jobs <= 0 || room.bytes <= 0) break;
    if (hasFailed(job) || policy.keep === 'latest') break;
  }
  return taken;
}

function hasFailed(job: Job): boolean {
  return job.attempts > 0 || job.refused || isSuspect(job);
}
