import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { DataSource, EntitySubscriberInterface, QueryRunner } from 'typeorm';

/** What the library's hooks must see of a transaction with two nested ones, the second undone. */
const EXPECTED = [
  'started',
  'started, committing, committed',
  'started, rolling back, ROLLBACK TO, rolled back',
  'committing, COMMIT, committed',
].join(', ');

/**
 * Jobs are inserted by a hook that TypeORM awaits before a COMMIT, and ended by a change to that
 * COMMIT on its way through `runner.query`. If either stopped working, they would vanish or repeat
 * in silence.
 */
export async function checkTypeOrm(dataSource: DataSource): Promise<void> {
  const seen: string[] = [];
  const runner = dataSource.createQueryRunner();
  // The service's subscribers are kept out of it.
  const others = dataSource.subscribers.splice(0, Infinity, recorder(runner, seen));
  try {
    await runner.startTransaction();
    await runner.manager.transaction(() => Promise.resolve());
    await runner.startTransaction();
    await runner.rollbackTransaction();
    await runner.commitTransaction();
  } finally {
    dataSource.subscribers.splice(0, Infinity, ...others);
    await runner.release();
  }
  if (seen.join(', ') === EXPECTED) return;
  throw new Error(
    `TypeORM ${typeOrmVersion()} does not run its transaction hooks as the library needs, so jobs ` +
      'and messages could be lost. Install the version that the template pins. ' +
      `Expected: ${EXPECTED}. Seen: ${seen.join(', ')}.`,
  );
}

function recorder(runner: QueryRunner, seen: string[]): EntitySubscriberInterface {
  const query = runner.query.bind(runner);
  runner.query = ((sql: string, ...rest: []) => {
    seen.push(...(/^COMMIT|^ROLLBACK TO/.exec(sql) ?? []));
    return query(sql, ...rest);
  }) as QueryRunner['query'];
  const note =
    (step: string) =>
    async ({ queryRunner }: { queryRunner: QueryRunner }): Promise<void> => {
      // Late, so that a hook which is not awaited shows out of order.
      await setImmediate();
      if (queryRunner === runner) seen.push(step);
    };
  return {
    afterTransactionStart: note('started'),
    beforeTransactionCommit: note('committing'),
    afterTransactionCommit: note('committed'),
    beforeTransactionRollback: note('rolling back'),
    afterTransactionRollback: note('rolled back'),
  };
}

function typeOrmVersion(): string {
  const require = createRequire(import.meta.url);
  // The package does not export its package.json.
  const manifest = join(dirname(require.resolve('typeorm')), 'package.json');
  return (require(manifest) as { version: string }).version;
}
