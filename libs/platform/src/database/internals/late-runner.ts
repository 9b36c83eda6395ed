import type pg from 'pg';
import type { DataSource, QueryRunner } from 'typeorm';

const READ_ONLY = '25006';
const REFUSED =
  "This write was started inside a job's transaction that has not committed, so a retry would repeat it";

/**
 * A runner for an operation that has outlived the job's transaction in which it was started. It
 * waits to learn whether that committed. If not, it may still read, as a cache must that a failed
 * job happened to start.
 */
export function lateRunner(dataSource: DataSource, mayWrite: Promise<boolean>): QueryRunner {
  const runner = dataSource.createQueryRunner();
  const connect = runner.connect.bind(runner) as () => Promise<pg.Client>;
  const query = runner.query.bind(runner) as (...args: unknown[]) => Promise<unknown>;
  const release = runner.release.bind(runner);

  const connectToRead = async (): Promise<pg.Client> => {
    const client = await connect();
    runner.release = () => client.query('ROLLBACK').then(release, release);
    await client.query('START TRANSACTION READ ONLY');
    return client;
  };
  let connected: Promise<pg.Client> | undefined;
  runner.connect = () =>
    (connected ??= mayWrite.then((may) => (may ? connect() : connectToRead())));
  runner.query = ((...args: unknown[]) =>
    query(...args).catch(async (cause: Error & { code?: string }) => {
      throw cause.code === READ_ONLY && !(await mayWrite) ? new Error(REFUSED, { cause }) : cause;
    })) as QueryRunner['query'];
  return runner;
}
