import { Readable } from 'node:stream';
import type { QueryRunner } from 'typeorm';

const ROWS_AT_ONCE = 100;

let cursors = 0;

/**
 * A query's rows, read within the runner's transaction. TypeORM's own stream keeps the connection to
 * itself until its last row, so a loop that wrote for each row would wait for ever.
 */
export async function cursorStream(
  runner: QueryRunner,
  sql: string,
  parameters?: unknown[],
): Promise<Readable> {
  const name = `waybill_stream_${++cursors}`;
  await runner.query(`DECLARE ${name} NO SCROLL CURSOR FOR ${sql}`, parameters);
  async function* rows(): AsyncGenerator {
    for (;;) {
      const page = (await runner.query(`FETCH ${ROWS_AT_ONCE} FROM ${name}`)) as unknown[];
      // A stream that is given up leaves its cursor to the end of the transaction.
      if (page.length < ROWS_AT_ONCE) await runner.query(`CLOSE ${name}`);
      yield* page;
      if (page.length < ROWS_AT_ONCE) return;
    }
  }
  return Readable.from(rows());
}
