import { plainArray } from '../../database/arrays.js';
import type { Connection } from '../../database/internals/connection.js';
import { chunkBy } from '../../util/chunk.js';
import type { NewJob } from '../job.js';
import {
  NEW_JOB_ARRAYS,
  NEW_JOB_COLUMNS,
  newJobColumns,
  PROVENANCE_COLUMNS,
  provenanceArrays,
  provenanceColumns,
  sparseColumn,
} from './columns.js';

export interface PendingJob extends NewJob {
  delayMs: number;
}

const STATEMENT_BYTES = 16_000_000;

const COLUMNS = `${NEW_JOB_COLUMNS}, timer, waited, tenant, ${PROVENANCE_COLUMNS}`;
const ARRAYS = `${NEW_JOB_ARRAYS}, $7::text[], $8::text[], $9::text[], $10::text[], ${provenanceArrays(11)}`;

const INSERT = {
  name: 'insert jobs',
  text: `
    INSERT INTO waybill.job (${COLUMNS})
    SELECT ${COLUMNS} FROM unnest(${ARRAYS}) WITH ORDINALITY AS it (${COLUMNS}, n) ORDER BY n`,
};

/** A job's name for each of the columns. */
const FIELDS = COLUMNS.replace('group_key', 'group').split(', ') as (keyof NewJob)[];

// Postgres sets up a scan for each array, and a sort, which for one row costs more than its insert.
const INSERT_ONE = {
  name: 'insert one job',
  text: `INSERT INTO waybill.job (${COLUMNS}) VALUES (${FIELDS.map((_, at) => `$${at + 1}`).join()})`,
};

const INSERT_DELAYED = {
  name: 'insert delayed jobs',
  text: `
    INSERT INTO waybill.delayed_job (${COLUMNS}, due_at)
    SELECT ${COLUMNS}, statement_timestamp() + delay * interval '1 ms'
    FROM unnest(${ARRAYS}, $16::float8[]) WITH ORDINALITY AS it (${COLUMNS}, delay, n)
    ORDER BY n`,
};

/** Inserts jobs on the way to the connection's next query, which is its COMMIT. */
export function insertJobs(connection: Connection, all: PendingJob[]): void {
  for (const jobs of inStatements(all, (job) => job)) {
    const now = jobs.filter((job) => job.delayMs === 0);
    const later = jobs.filter((job) => job.delayMs > 0);
    if (now.length > 1) connection.defer(INSERT, columnsOf(now));
    else if (now[0]) connection.defer(INSERT_ONE, valuesOf(now[0]));
    if (later.length > 0) {
      const delays = plainArray(later.map((job) => job.delayMs));
      connection.defer(INSERT_DELAYED, [...columnsOf(later), delays]);
    }
  }
}

/** Splits what holds jobs into lists of a size that suits one statement. */
export function inStatements<T>(
  items: T[],
  jobOf: (item: T) => { payload: string } | undefined,
): T[][] {
  return chunkBy(items, STATEMENT_BYTES, (item) => (jobOf(item)?.payload.length ?? 0) + 200);
}

/** An empty text is no value, as in `sparseColumn`. */
function valuesOf(job: NewJob): (string | null)[] {
  return FIELDS.map((name) => job[name]?.toString() || null);
}

function columnsOf(jobs: NewJob[]): (string | Buffer)[] {
  const payloads = jobs.map((job) => job.payload);
  const sparse = (['timer', 'waited', 'tenant'] as const).map((it) => sparseColumn(jobs, it));
  return [...newJobColumns(jobs, payloads), ...sparse, ...provenanceColumns(jobs)];
}
