// The work itself, which every contestant shares.

const JOB_BYTES = 200;

export interface Job {
  id: number;
  group: string;
  /** Its place in its group, from 0. */
  place: number;
  fault?: 'fail' | 'slow';
  padding: string;
}

/** The jobs with ids from `from` up to `to`, dealt to `groups` groups in turn. */
export interface Plan {
  from?: number;
  to: number;
  groups: number;
  /** `all`: every job fails. `some`: of each 200 groups, one fails and one is slow. */
  faults?: 'all' | 'some';
}

function jobOf(id: number, { groups, faults }: Plan): Job {
  const index = id % groups;
  const some = faults && ({ 0: 'fail', 100: 'slow' } as const)[index % 200];
  const fault = faults === 'all' ? 'fail' : some;
  const group = `${fault ? 'faulty' : 'healthy'}-${index}`;
  const job = { id, group, place: Math.floor(id / groups), fault, padding: '' };
  return { ...job, padding: '.'.repeat(JOB_BYTES - JSON.stringify(job).length) };
}

export function* chunksOf(plan: Plan, size = 5000) {
  for (let id = plan.from ?? 0; id < plan.to; id += size) {
    yield Array.from({ length: Math.min(size, plan.to - id) }, (_, at) => jobOf(id + at, plan));
  }
}

/** Milliseconds on a clock that all processes of a machine share. */
export const now = () => Number(process.hrtime.bigint()) / 1e6;

/** Counts the healthy jobs, and notices one that is skipped, repeated or out of order. */
export class Ledger {
  count = 0;
  problem?: string;
  private readonly next = new Map<string, number>();

  record({ group, place }: Job) {
    const due = this.next.get(group) ?? 0;
    if (place !== due) this.problem ??= `${group} got job ${place} when job ${due} was due`;
    this.next.set(group, place + 1);
    this.count++;
  }

  has({ group, place }: Job) {
    return place < (this.next.get(group) ?? 0);
  }
}

// Each job has a row of its own, so a batch cannot fold several updates into one.
export const createRows = (count: number) => `
  CREATE TABLE item (id integer PRIMARY KEY, updates integer NOT NULL DEFAULT 0);
  INSERT INTO item SELECT generate_series(0, ${count - 1});
  ANALYZE item`;
export const UPDATE_ROW = 'UPDATE item SET updates = updates + 1 WHERE id = $1';
export const UPDATE_ROWS = 'UPDATE item SET updates = updates + 1 WHERE id = ANY($1)';
export const ROWS_UPDATED_ONCE = 'SELECT count(*)::integer FROM item WHERE updates = 1';
