import { setImmediate } from 'node:timers/promises';
import type { DataSource, EntitySubscriberInterface, QueryRunner } from 'typeorm';
import { Joinable } from './joinable.js';
import { versionOf } from '../../util/versions.js';
import { connectionOf } from './connection.js';
import { DrivenRunner } from './driven-runner.js';

/** What the library's hooks must see of a transaction with two nested ones, the second undone. */
const EXPECTED = [
  'START, asked, sent, started',
  'SAVEPOINT, asked, sent, started, committing, RELEASE, asked, sent, committed',
  'SAVEPOINT, asked, sent, started, depth 2, rolling back, ROLLBACK, asked, sent, rolled back',
  'committing, COMMIT, asked, sent, committed',
  'committed, borrowed',
].join(', ');

/**
 * Jobs are inserted by a hook that TypeORM awaits before a COMMIT, another hook keeps queries out of
 * a transaction that is rolling back, and a job's runner is driven from outside. If one of these
 * stopped working, jobs would vanish or repeat in silence. Give it a data source with no subscribers.
 * Before 0.3.23, TypeORM does not wait for a subscriber's `beforeQuery`.
 */
export async function checkTypeOrm(dataSource: DataSource): Promise<void> {
  const seen: string[] = [];
  const [driven, guest] = [new DrivenRunner(dataSource), new DrivenRunner(dataSource)];
  const { runner } = driven;
  const connection = await connectionOf(runner);
  const client = connection as { query: (...args: never[]) => unknown };
  const { query: send } = client;
  client.query = (...args) => seen.push('sent') && send.apply(client, args);
  dataSource.subscribers.push(recorder(runner, seen));
  try {
    await runner.startTransaction();
    await runner.manager.transaction(() => Promise.resolve());
    await runner.startTransaction();
    seen.push(`depth ${driven.depth}`);
    await runner.rollbackTransaction();
    await runner.commitTransaction();
    await driven.tell('AfterTransactionCommit');
    guest.borrow(connection);
    if ((await guest.runner.connect()) === connection) seen.push('borrowed');
  } finally {
    dataSource.subscribers.pop();
    client.query = send;
    await Promise.all([driven.release(), guest.release()]);
  }
  if (seen.join(', ') === EXPECTED) return;
  throw new Error(
    `${versionOf('typeorm', 'TypeORM')} does not run its transaction hooks as the library needs, so jobs ` +
      'and messages could be lost. Go back to the version that last worked. ' +
      `Expected: ${EXPECTED}. Seen: ${seen.join(', ')}.`,
  );
}

/** A query that missed its job's transaction would commit by itself, and again at each retry. */
export async function checkJoining(dataSource: DataSource): Promise<void> {
  const runner = dataSource.createQueryRunner();
  let joined = 0;
  // So nothing reaches the server or the app's log.
  runner.query = () => Promise.resolve({ records: [], raw: ++joined });
  const sources = [dataSource, dataSource.manager];
  await new Joinable(runner).run(async () => {
    for (const source of sources) {
      await source.query('SELECT 1');
      await source.createQueryBuilder().select('1').fromDummy().cache(false).getRawMany();
    }
  });
  if (joined === 2 * sources.length) return;
  throw new Error(
    `With ${versionOf('typeorm', 'TypeORM')}, or a package that changes it, the data source's ` +
      "queries do not join a job's transaction, so a retry would repeat their writes.",
  );
}

function recorder(runner: QueryRunner, seen: string[]): EntitySubscriberInterface {
  const query = runner.query.bind(runner);
  runner.query = ((sql: string, ...rest: []) => {
    seen.push(sql.split(' ', 1).join());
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
    beforeQuery: note('asked'),
    afterTransactionStart: note('started'),
    beforeTransactionCommit: note('committing'),
    afterTransactionCommit: note('committed'),
    beforeTransactionRollback: note('rolling back'),
    afterTransactionRollback: note('rolled back'),
  };
}
