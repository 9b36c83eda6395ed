import type { StatementPool } from '../../database/statement-pool.js';
import type { Job } from '../job.js';
import { readWriters } from '../sql/read-writers.js';

const GROUPS_KEPT = 5000;
/** The writers are looked at after so many jobs, and no more often than this. */
const LOOK_AFTER_JOBS = 1000;
const LOOK_AFTER_MS = 250;

/**
 * Remembers a `seq` below which a group has no job, so that a read can begin there. While any
 * snapshot is open, Postgres keeps the rows of finished jobs, and a read from the group's start
 * would step over them all.
 *
 * A group's head is not such a floor by itself: a transaction may have drawn a lower `seq` and not
 * committed yet. So a floor never passes `settled`.
 */
export class Floors {
  /** Every transaction that drew a `seq` below this has ended. */
  settled = 0;

  private recent = new Map<string, number>();
  private older = new Map<string, number>();
  private highest = 0;
  /** What will be settled once these transactions have ended. */
  private pending: { seq: number; writers: Set<string | null> } | undefined;
  private jobsRead = 0;
  private lookAt = 0;

  constructor(private readonly pool: StatementPool) {}

  of(id: string): number {
    return this.recent.get(id) ?? this.older.get(id) ?? 0;
  }

  /** Takes what a read found of a group. `settled` is as it was before that read began. */
  note(id: string, jobs: Job[], settled: number): void {
    const head = jobs[0];
    if (!head) return;
    if (this.recent.size >= GROUPS_KEPT) {
      this.older = this.recent;
      this.recent = new Map();
    }
    this.recent.set(id, Math.min(Number(head.seq), settled));
    this.highest = Math.max(this.highest, Number(jobs.at(-1)?.seq));
    this.jobsRead += jobs.length;
    if (this.jobsRead >= LOOK_AFTER_JOBS && performance.now() >= this.lookAt) void this.look();
  }

  private async look(): Promise<void> {
    const seq = this.highest + 1;
    [this.jobsRead, this.lookAt] = [0, Infinity];
    // Without an answer the floors stay low, which costs time and nothing else.
    const writers = await readWriters(this.pool).catch(() => [null]);
    this.lookAt = performance.now() + LOOK_AFTER_MS;
    const { pending } = this;
    if (writers.some((id) => id === null || pending?.writers.has(id))) return;
    this.settled = writers.length === 0 ? seq : (pending?.seq ?? this.settled);
    this.pending = { seq, writers: new Set(writers) };
  }
}
