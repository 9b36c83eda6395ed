import type { Connection } from '../../database/internals/connection.js';
import type { Job } from '../job.js';
import { fencedKey } from './finish-jobs.js';

const STORE = {
  name: 'store checkpoint',
  text: 'SELECT waybill.checkpoint($1, $2, $3, $4, $5, $6, $7)',
};

/**
 * On the way to a COMMIT, stores a cursor if there is one. It fails as `finishAll` does, and also if
 * the job has a checkpoint that this attempt does not know of.
 */
export function storeCheckpoint(connection: Connection, job: Job, cursor: string | null): void {
  connection.defer(STORE, [...fencedKey(job), String(job.checkpoints ?? 0), cursor ?? '']);
}
