/** One process that has the id which was asked for. */
export interface ProcessReport {
  name: string;
  status: 'starting' | 'running' | 'ended';
  /** JSON, as it is stored. */
  state: string;
  startedAt: string;
  endedAt: string | null;
  /** The soonest first. `dueAt` is null for one that is due and waits in the process's group. */
  timers: { name: string; jobId: string; dueAt: string | null }[];
}
