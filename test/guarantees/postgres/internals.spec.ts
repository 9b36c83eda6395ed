// What the library assumes of TypeORM, pg and zod beyond their manuals. After an upgrade, a failure
// here names the assumption that no longer holds.
import { readFileSync } from 'node:fs';
import { runInThisContext } from 'node:vm';
import pg from 'pg';
import { DataSource, EntitySchema, MigrationExecutor, QueryFailedError } from 'typeorm';
import { PostgresQueryRunner } from 'typeorm/driver/postgres/PostgresQueryRunner.js';
import { Broadcaster } from 'typeorm/subscriber/Broadcaster.js';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { checkPg } from '../../../libs/platform/src/database/internals/check-pg.js';
import {
  checkJoining,
  checkTypeOrm,
} from '../../../libs/platform/src/database/internals/check-typeorm.js';
import {
  ConnectionPool,
  POOL_TIMEOUT,
} from '../../../libs/platform/src/database/internals/connection-pool.js';
import { Connection } from '../../../libs/platform/src/database/internals/connection.js';
import { dataSourceOptions } from '../../../libs/platform/src/database/database-options.js';
import {
  appParser,
  stockParser,
} from '../../../libs/platform/src/database/internals/stock-types.js';
import { testDatabase } from './support.js';

const url = process.env.POSTGRES_URL;
const manifest = (folder: string) => JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
const installed = (name: string) => manifest(`node_modules/${name}`).version;

test('pg-types is pinned to the installed version', () => {
  expect(manifest('libs/platform').dependencies['pg-types']).toBe(installed('pg-types'));
});

describe('TypeORM', () => {
  const Row = new EntitySchema<any>({
    name: 'Row',
    columns: { id: { type: 'int', primary: true } },
  });
  let dataSource: DataSource;
  beforeAll(async () => {
    dataSource = await new DataSource(dataSourceOptions(url, { entities: [Row] })).initialize();
  });
  afterAll(() => dataSource.destroy());

  function subscribe(subscriber) {
    dataSource.subscribers.push(subscriber);
    onTestFinished(() => void dataSource.subscribers.pop());
  }

  function openRunner() {
    const runner = dataSource.createQueryRunner();
    onTestFinished(() => runner.release());
    return runner;
  }

  test('awaits its hooks around commits and savepoints, and commits through runner.query', () =>
    expect(checkTypeOrm(dataSource)).resolves.toBeUndefined());

  const broadcaster = Broadcaster.prototype as any;
  const { broadcastBeforeTransactionCommitEvent: hook } = broadcaster;
  test.for([
    ['is not called', () => {}],
    [
      'is not awaited',
      function (this: Broadcaster) {
        hook.call(this, { promises: [], count: 0 });
      },
    ],
  ] as const)('fails the check if the commit hook %s', async ([, changed]) => {
    vi.spyOn(broadcaster, 'broadcastBeforeTransactionCommitEvent').mockImplementation(changed);
    await expect(checkTypeOrm(dataSource)).rejects.toThrow('does not run its transaction hooks');
  });

  test('fails the boot, naming its version, if a COMMIT goes past runner.query', async () => {
    const { commitTransaction, query } = PostgresQueryRunner.prototype;
    const db = await testDatabase();
    vi.spyOn(PostgresQueryRunner.prototype, 'commitTransaction').mockImplementation(function () {
      this.query = query;
      return commitTransaction.call(this);
    });
    await expect(db.start({})).rejects.toThrow(`TypeORM ${installed('typeorm')} does not`);
  });

  test('fails the check if a query does not wait for its hook', async () => {
    const { broadcast } = broadcaster;
    vi.spyOn(broadcaster, 'broadcast').mockImplementation(async function (event, ...args) {
      const hooks = broadcast.call(this, event, ...args);
      if (event !== 'BeforeQuery') await hooks;
    });
    await expect(checkTypeOrm(dataSource)).rejects.toThrow('does not run its transaction hooks');
  });

  test("fails the check if queries take no part in a job's transaction", () =>
    expect(checkJoining(dataSource)).rejects.toThrow('do not join'));

  test('fails the check of pg if the statements that travel together are parted', async () => {
    await checkPg(openRunner());
    const query = pg.Query.prototype as any;
    const { prepare } = query;
    vi.spyOn(query, 'prepare').mockImplementation(function (wire: any) {
      for (const text of ['BEGIN', 'COMMIT']) {
        wire.parse({ text });
        wire.bind({});
        wire.execute({});
      }
      prepare.call(this, wire);
    });
    await expect(checkPg(openRunner())).rejects.toThrow(`pg ${installed('pg')} does not`);
  });

  test('does not commit when the commit hook throws', async () => {
    const runner = openRunner();
    await runner.startTransaction();
    subscribe({ beforeTransactionCommit: () => Promise.reject(new Error('No')) });
    await expect(runner.commitTransaction()).rejects.toThrow('No');
    expect((await runner.connect()).getTransactionStatus()).toBe('T');
    await runner.rollbackTransaction();
  });

  test('stays active after a savepoint ends, and after a COMMIT that fails', async () => {
    const runner = openRunner();
    await runner.startTransaction();
    await runner.manager.transaction(async (tx) => expect(tx.queryRunner).toBe(runner));
    expect(runner.isTransactionActive).toBe(true);
    vi.spyOn(runner, 'query').mockRejectedValueOnce(new Error('No'));
    await expect(runner.commitTransaction()).rejects.toThrow('No');
    expect(runner.isTransactionActive).toBe(true);
    await runner.rollbackTransaction();
    expect(runner.isTransactionActive).toBe(false);
  });

  test('sends no query that beforeQuery refuses', async () => {
    subscribe({
      beforeQuery({ queryRunner, query }) {
        throw new Error(`${queryRunner.constructor.name} ${query}`);
      },
    });
    await expect(dataSource.query('SELECT 1/0')).rejects.toThrow('PostgresQueryRunner SELECT 1/0');
  });

  test('pools with the given driver, keeps it in driver.master, and lends its clients', async () => {
    const { master } = dataSource.driver as any;
    expect(master).toBeInstanceOf(ConnectionPool);
    expect(master.options.max).toBe(10);
    expect(await openRunner().connect()).toBeInstanceOf(Connection);
    expect([master.totalCount - master.idleCount, master.waitingCount]).toEqual([1, 0]);
  });

  test("keeps pg's error as driverError, and copies its code", async () => {
    const error = await dataSource.query('SELECT 1/0').catch((it) => it);
    expect(error).toBeInstanceOf(QueryFailedError);
    expect(error).toMatchObject({ code: '22012', driverError: expect.any(pg.DatabaseError) });
  });

  test('releases a runner whose connection breaks, and says so in known words', async () => {
    const runner = openRunner();
    (await runner.connect()).connection.stream.destroy();
    await expect.poll(() => runner.isReleased).toBe(true);
    await expect(runner.query('SELECT')).rejects.toThrow('Query runner already released');
  });

  test('selects an entity from a subquery whose alias is given its metadata', async () => {
    const builder = dataSource.createQueryBuilder().select('row').from('(SELECT 7 AS id)', 'row');
    builder.expressionMap.findAliasByName('row').metadata = dataSource.getMetadata(Row);
    expect(await builder.getMany()).toEqual([{ id: 7 }]);
  });

  test('lists pending migrations on the given runner, creating nothing', async () => {
    const options = { typeorm: { schema: 'waybill', migrationsTableName: 'migration' } };
    const source = new DataSource(dataSourceOptions((await testDatabase()).url, options));
    await source.initialize();
    onTestFinished(() => source.destroy());
    const runner = source.createQueryRunner();
    const { mock } = vi.spyOn(runner, 'query');
    await new MigrationExecutor(source, runner).getPendingMigrations();
    expect(new Set(mock.calls.map(([text]) => text.split(' ')[0]))).toEqual(new Set(['SELECT']));
  });
});

describe('pg', () => {
  async function connect(config = {}) {
    const client = new pg.Client({ connectionString: url, ...config });
    onTestFinished(() => client.end());
    await client.connect();
    return client;
  }

  test("keeps the server's process in processID, and answers each statement of a query", async () => {
    const client = await connect();
    const results: any = await client.query('SET jit = off; SELECT pg_backend_pid() AS pid');
    expect(results[1].rows).toEqual([{ pid: client['processID'] }]);
  });

  test("emits the server's messages on client.connection, with the query's own error", async () => {
    const client = await connect();
    const seen = [];
    for (const event of ['errorMessage', 'parameterStatus', 'readyForQuery']) {
      client.connection.on(event, (message) => seen.push(message));
    }
    await client.query('SET default_transaction_read_only = on');
    const error = await client.query('SELECT 1/0').catch((it) => it);
    expect(seen.slice(0, 2)).toMatchObject([
      { parameterName: 'default_transaction_read_only', parameterValue: 'on' },
      { name: 'readyForQuery' },
    ]);
    expect(seen[2]).toBe(error);
  });

  test('sends a Buffer parameter in binary form', async () => {
    const { rows } = await (await connect()).query('SELECT $1::int', [Buffer.from([0, 0, 1, 0])]);
    expect(rows).toEqual([{ int4: 256 }]);
  });

  test('has known words for a reply that is late', async () => {
    const client = await connect({ query_timeout: 1 });
    await expect(client.query('SELECT pg_sleep(0.2)')).rejects.toThrow('Query read timeout');
  });

  test('has known words for a full pool, queries through connect(), and drops an ended client', async () => {
    const pool = new ConnectionPool({ connectionString: url, max: 1 });
    onTestFinished(() => pool.end());
    const client = await pool.connect();
    pool.options.connectionTimeoutMillis = 1;
    const lending = vi.spyOn(pool, 'connect');
    await expect(pool.query('SELECT')).rejects.toThrow(POOL_TIMEOUT);
    expect(lending).toHaveBeenCalledOnce();
    void client.end();
    client.release();
    expect(pool.totalCount).toBe(0);
  });

  test("has no parser mistaken for an app's own where pg-types is there twice", () => {
    const stock = stockParser(1114);
    onTestFinished(() => pg.types.setTypeParser(1114, stock));
    pg.types.setTypeParser(1114, runInThisContext(`(${String(stock)})`));
    expect(appParser(1114)).toBeUndefined();
  });

  test('starts with the very parsers that pg-types lists', () => {
    for (const oid of [16, 20, 701, 1009, 1114, 1115, 1184, 1186]) {
      expect(pg.types.getTypeParser(oid)).toBe(stockParser(oid));
    }
  });
});

test('zod shows each nested schema to an override, with its type and coercion in _zod.def', () => {
  const seen = [];
  const schema = z.tuple([z.date(), z.coerce.bigint(), z.set(z.null()), z.map(z.null(), z.null())]);
  const override = ({ zodSchema }) =>
    seen.push([zodSchema._zod.def.type, zodSchema._zod.def.coerce]);
  z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any', override });
  expect(Object.fromEntries(seen)).toMatchObject({
    date: undefined,
    bigint: true,
    set: undefined,
    map: undefined,
  });
});
