import type { EntityManager } from 'typeorm';
import type { NewJob } from '../job.js';
import { NEW_JOB_ARRAYS, NEW_JOB_COLUMNS, newJobColumns } from './columns.js';

export interface PendingJob extends NewJob {
  delayMs: number;
}

const INSERT = `
  INSERT INTO waybill.job (${NEW_JOB_COLUMNS})
  SELECT ${NEW_JOB_COLUMNS}
  FROM unnest(${NEW_JOB_ARRAYS}, $7::text[]) WITH ORDINALITY AS it (${NEW_JOB_COLUMNS}, n)
  ORDER BY n`;

const INSERT_DELAYED = `
  INSERT INTO waybill.delayed_job (${NEW_JOB_COLUMNS}, due_at)
  SELECT ${NEW_JOB_COLUMNS}, statement_timestamp() + delay * interval '1 ms'
  FROM unnest(${NEW_JOB_ARRAYS}, $7::text[], $8::float8[])
    WITH ORDINALITY AS it (${NEW_JOB_COLUMNS}, delay, n)
  ORDER BY n`;

export async function insertJobs(tx: EntityManager, jobs: PendingJob[]): Promise<void> {
  const now = jobs.filter((job) => job.delayMs === 0);
  const later = jobs.filter((job) => job.delayMs > 0);
  if (now.length > 0) await tx.query(INSERT, columnsOf(now));
  if (later.length > 0) {
    await tx.query(INSERT_DELAYED, [...columnsOf(later), later.map((job) => job.delayMs)]);
  }
}

function columnsOf(jobs: NewJob[]): unknown[] {
  return newJobColumns(
    jobs,
    jobs.map((job) => job.payload),
  );
}
