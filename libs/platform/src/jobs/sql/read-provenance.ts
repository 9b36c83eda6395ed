import type { EntityManager } from 'typeorm';
import { libraryQuery } from '../../database/library-query.js';
import type { Job, Provenance } from '../job.js';
import { PROVENANCE_COLUMNS } from './columns.js';

const READ = `
  SELECT ${PROVENANCE_COLUMNS} FROM waybill.job WHERE (origin, queue, group_key, seq) = ($1, $2, $3, $4)`;

/** Jobs are read without it, since only the few that move need it. Undefined if the job is gone. */
export async function readProvenance(tx: EntityManager, job: Job): Promise<Provenance | undefined> {
  return (await libraryQuery<Provenance>(tx, READ, [job.origin, job.queue, job.group, job.seq]))[0];
}
