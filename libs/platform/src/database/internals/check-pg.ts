import type { QueryRunner } from 'typeorm';
import { describeError } from '../../util/errors.js';
import { versionOf } from '../../util/versions.js';
import { connectionOf, type Connection } from './connection.js';
import { faultOf } from '../faults.js';

const SET = 'SELECT set_config($1, $2, $3)';
const READ = 'SELECT current_setting($1, true) AS value';
const MARK = 'waybill.check';

const EXPECTED = 'ahead, I, T, I, behind, true';

/**
 * A job's end and its new jobs travel with its COMMIT, by a part of pg that is not public. If they
 * were dropped, or sent as a transaction of their own, jobs would vanish or repeat in silence.
 * Before 8.11, pg lacks functions that the library calls.
 */
export async function checkPg(runner: QueryRunner): Promise<void> {
  const seen = await tryOut(await connectionOf(runner)).catch((error: unknown) => {
    if (faultOf(error)) throw error;
    return describeError(error);
  });
  if (seen === EXPECTED) return;
  throw new Error(
    `${versionOf('pg')} does not send statements together as the library needs, so jobs and ` +
      'messages could be lost. Go back to the version that last worked. ' +
      `Expected: ${EXPECTED}. Seen: ${seen}.`,
  );
}

async function tryOut(connection: Connection): Promise<string> {
  const read = async (): Promise<unknown> =>
    (await connection.query<{ value: string }>(READ, [MARK])).rows[0]?.value;
  const seen: unknown[] = [];
  // The setting is local, so it shows only if nothing ends the transaction between the two.
  connection.defer({ text: SET }, [MARK, 'ahead', 'true']);
  seen.push(await read(), connection.getTransactionStatus());
  connection.defer({ text: 'START TRANSACTION' });
  await read();
  seen.push(connection.getTransactionStatus());
  connection.defer({ text: SET }, [MARK, 'ahead', 'false']);
  connection.deferPastCommit({ text: SET }, [MARK, 'behind', 'false']);
  await connection.query('COMMIT');
  seen.push(connection.getTransactionStatus(), await read(), connection.readyForQuery);
  return seen.join(', ');
}
