import type { DataSource, QueryRunner } from 'typeorm';
import { execution, within } from '../../execution/execution.js';
import type { Send, Stamp } from '../../execution/stamp.js';
import { Connection } from './connection.js';
import { STOCK_TYPES } from './stock-types.js';

type Query = (sql: string, ...rest: unknown[]) => Promise<unknown>;
type Kind = 'begin' | 'commit' | 'rollback' | 'script' | 'plain';

// Postgres gives a transaction an id when it first changes or locks a row.
const HAS_WRITTEN = `
  SELECT current_setting('role') AS role
  WHERE txid_current_if_assigned() IS NOT NULL AND current_setting('transaction_read_only') = 'off'`;

/** Postgres refuses VACUUM, CREATE DATABASE and their like in a transaction, before they do anything. */
const NOT_IN_TRANSACTION = '25001';

const QUOTED = /--.*|\/\*[^]*?\*\/|\bE'(?:[^'\\]|\\[^]|'')*'|'[^']*'|"[^"]*"|(\$\w*\$)[^]*?\1/gi;
const CONTROL = /^\s*(?:(BEGIN|START)|(COMMIT|END)|ROLLBACK|ABORT)\b/i;

const SCRIPT =
  'An idempotent request cannot send BEGIN, COMMIT or ROLLBACK in one text with other statements, ' +
  'since its key must go in before the commit. Use dataSource.transaction().';

const stamped = new WeakSet<DataSource>();

/**
 * Has the running request's stamp commit with its first write. TypeORM's hooks would miss a COMMIT
 * sent as text, and a write that commits by itself, so this stands before each runner's `query`.
 */
export function stampCommits(dataSource: DataSource): void {
  if (stamped.has(dataSource)) return;
  stamped.add(dataSource);
  const create = dataSource.createQueryRunner.bind(dataSource);
  dataSource.createQueryRunner = (mode) => {
    const runner = create(mode);
    const query = runner.query.bind(runner) as Query;
    let stamping: StampingRunner | undefined;
    runner.query = ((sql: string, ...rest: unknown[]) => {
      const stamp = execution.getStore()?.stamp;
      if (stamp?.dataSource !== dataSource || !(stamp.isDue || stamping))
        return query(sql, ...rest);
      return (stamping ??= new StampingRunner(runner, query)).run(stamp, sql, rest);
    }) as QueryRunner['query'];
    return runner;
  };
}

class StampingRunner {
  /** What begins or ends a transaction goes alone, so that each statement knows whether it is in one. */
  private line: Promise<unknown> = Promise.resolve();
  /** The statements of the open transaction. They do not hold the line, as one may wait for another. */
  private inside: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly runner: QueryRunner,
    private readonly query: Query,
  ) {
    const release = runner.release.bind(runner);
    // A statement that nobody awaited would leave its transaction open for the next borrower.
    runner.release = () => this.line.then(release);
  }

  run(stamp: Stamp, sql: string, rest: unknown[]): Promise<unknown> {
    // With no stamp, or a subscriber's own query on this runner would wait for the one that it is told of.
    const send = (): Promise<unknown> =>
      within({ stamp: undefined }, () => this.query(sql, ...rest));
    const admitted = this.line.then(() => this.admit(stamp, sql, send));
    this.line = admitted.catch(() => undefined);
    return admitted.then(([result]) => result);
  }

  /** The result is in a list, so that it need not have come by the time that the line moves on. */
  private async admit(stamp: Stamp, sql: string, send: () => Promise<unknown>): Promise<[unknown]> {
    if (!stamp.isDue || this.runner.isReleased) return [send()];
    const connection: unknown = await this.runner.connect();
    // A replica's.
    if (!(connection instanceof Connection)) return [send()];
    const kind = kindOf(sql);
    if (kind === 'script') throw new Error(SCRIPT);
    if (kind === 'begin' || kind === 'rollback') return [await this.settled(connection, send)];
    // Its last borrower may have let it go on an error.
    if (!this.runner.isTransactionActive) await caughtUp(connection);
    const status = connection.getTransactionStatus();
    if (kind === 'plain' && status === 'I') return [await this.alone(stamp, connection, send)];
    if (kind === 'plain') {
      const result = send();
      this.inside = Promise.allSettled([this.inside, result]).then(() => undefined);
      return [result];
    }
    await this.inside;
    await caughtUp(connection);
    if (connection.getTransactionStatus() !== 'T') return [await send()];
    return [await this.orRollBack(connection, () => commit(stamp, connection, send))];
  }

  /** A statement that would commit by itself gets a transaction, since any may write. */
  private alone(stamp: Stamp, connection: Connection, send: () => unknown): Promise<unknown> {
    return this.orRollBack(connection, async () => {
      await connection.query('BEGIN');
      connection.limitIdleTime();
      const result = await send();
      // By TypeORM, so that a deferred constraint's error has its usual class.
      await commit(stamp, connection, () =>
        within({ stamp: undefined }, () => this.query('COMMIT')),
      );
      return result;
    }).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== NOT_IN_TRANSACTION) throw error;
      return send();
    });
  }

  private async orRollBack(connection: Connection, work: () => Promise<unknown>): Promise<unknown> {
    try {
      return await work();
    } catch (error) {
      connection.dropDeferred();
      await connection.query('ROLLBACK').catch(() => undefined);
      throw error;
    }
  }

  private settled(connection: Connection, send: () => Promise<unknown>): Promise<unknown> {
    return send().finally(() => caughtUp(connection));
  }
}

async function commit<T>(stamp: Stamp, connection: Connection, end: () => Promise<T>): Promise<T> {
  const send: Send = async (text, values) =>
    (await connection.query<object>({ text, values, types: STOCK_TYPES })).rows;
  // The jobs that wait on the connection go ahead of this, and count as a write.
  const [writer] = (await send(HAS_WRITTEN, [])) as { role: string }[];
  if (!writer) return end();
  connection.limitIdleTime();
  if (writer.role === 'none') return stamp.commitWith(send, end);
  // The app's role need not reach the library's tables. Its deferred triggers must get it back.
  await send('SET LOCAL role TO DEFAULT', []);
  return stamp.commitWith(send, async () => {
    await send("SELECT set_config('role', $1, true)", [writer.role]);
    return end();
  });
}

/** pg reports an error before it has heard what became of the transaction. */
async function caughtUp(connection: Connection): Promise<void> {
  if (!connection.readyForQuery) await connection.query('').catch(() => undefined);
}

function kindOf(sql: string): Kind {
  const statements = sql
    .replaceAll(QUOTED, ' ')
    .split(';')
    .filter((it) => it.trim());
  const controls = statements.map((it) => CONTROL.exec(it));
  const [first] = controls;
  if (!controls.some(Boolean)) return 'plain';
  // What follows a BEGIN is in its transaction.
  if (first?.[1] && !controls.slice(1).some(Boolean)) return 'begin';
  if (statements.length > 1) return 'script';
  return first?.[2] ? 'commit' : 'rollback';
}
