/** One process that has the id which was asked for. */
export interface ProcessReport {
  /** The name in its definition. */
  name: string;
  /** `starting` lasts from `Processes.start` until the first step. */
  status: 'starting' | 'running' | 'ended';
  /** JSON, as it is stored. */
  state: string;
  /** In ISO 8601, like the other times. */
  startedAt: string;
  /** Null until it has ended. */
  endedAt: string | null;
  /** The soonest first. `dueAt` is null for one that is due and waits in the process's group. */
  timers: { name: string; jobId: string; dueAt: string | null }[];
}
