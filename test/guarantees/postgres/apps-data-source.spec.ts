// In an app with a TypeOrmModule.forRoot of its own, every promise holds, and the app's set-up stays
// as it was.
import { Controller, Module } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { getDataSourceToken, InjectRepository, TypeOrmModule } from '@nestjs/typeorm';
import { OnJob } from '@app/platform/jobs';
import { ServiceModule } from '@app/platform/service';
import pg from 'pg';
import { Column, DataSource, Entity, PrimaryGeneratedColumn, type Repository } from 'typeorm';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  apply,
  databaseOf,
  databaseWithRole,
  expectJobsToRun,
  gate,
  on,
  stepJob,
  emptyDatabase,
} from './support.js';

@Entity()
class Note {
  @PrimaryGeneratedColumn() id: number;
  @Column('text') text: string;
}

const Step = stepJob();
const env = { DATABASE_URL: undefined };
const dataSource = getDataSourceToken();
const typeOrm = (options) =>
  TypeOrmModule.forRoot({ type: 'postgres', retryAttempts: 1, ...options });

/** The options of `db.start` for an app that opens its own default data source. */
const hosted = ({ url }, options = {}) => ({
  dataSource,
  env,
  imports: [typeOrm({ url, ...options })],
});

function partsOf(url: string) {
  const { hostname: host, port, username, password } = new URL(url);
  return { host, port: Number(port), username, password, database: databaseOf(url) };
}

/** Its handler saves a note through an injected repository, and fails the first time. */
function notesModule(name?: string) {
  @Controller()
  class Notes {
    constructor(@InjectRepository(Note, name) private readonly notes: Repository<Note>) {}

    @OnJob(Step)
    save(@Payload() step, @Ctx() job) {
      return job.transaction(async () => {
        await this.notes.save({ text: `${step.key} ${job.attempt}` });
        if (job.attempt === 1) throw new Error('Not yet');
      });
    }
  }
  @Module({ imports: [TypeOrmModule.forFeature([Note], name)], controllers: [Notes] })
  class NotesModule {}
  return NotesModule;
}

const SYNCHRONIZED = { autoLoadEntities: true, synchronize: true };

describe('a repository writes once, and only what commits is enqueued', () => {
  async function expectOnce(db, options, table = 'note') {
    const instance = await db.start({ env, ...options });
    const undone = instance.dataSource.transaction(async (tx) => {
      await instance.jobs.enqueue(tx, Step, { key: 'undone', n: 0 });
      throw new Error('Undo');
    });
    await expect(undone).rejects.toThrow('Undo');
    await instance.enqueue(Step, { key: 'kept', n: 0 });
    await db.drained();
    expect(await db.sql(`SELECT text FROM ${table}`)).toEqual([{ text: 'kept 2' }]);
    return instance;
  }

  test('with a URL and a schema', async () => {
    const db = await emptyDatabase();
    await db.sql('CREATE SCHEMA shop');
    const imports = [typeOrm({ url: db.url, schema: 'shop', ...SYNCHRONIZED }), notesModule()];
    await expectOnce(db, { dataSource, imports }, 'shop.note');
  });

  test('with forRootAsync on both sides, and a data source that opens late', async () => {
    const db = await emptyDatabase();
    @Module({ providers: [{ provide: 'NAME', useValue: 'late' }], exports: ['NAME'] })
    class Names {}
    const service = ServiceModule.forRootAsync({
      imports: [Names],
      inject: ['NAME'],
      useFactory: async (name: string) => ({ name, dataSource }),
    });
    const late = TypeOrmModule.forRootAsync({
      async useFactory() {
        await db.sql('SELECT pg_sleep(0.1)');
        return { type: 'postgres', ...partsOf(db.url), ...SYNCHRONIZED };
      },
    });
    await expectOnce(db, { service, imports: [late, notesModule()] });
    expect(await db.sql('TABLE waybill.owner')).toEqual([{ service: 'late' }]);
  });

  test('with a named data source, beside a default one that is left alone', async () => {
    const [db, other] = [await emptyDatabase(), await emptyDatabase()];
    const imports = [
      typeOrm({ url: other.url }),
      typeOrm({ name: 'orders', url: db.url, ...SYNCHRONIZED }),
      notesModule('orders'),
    ];
    const { app } = await expectOnce(db, { dataSource: getDataSourceToken('orders'), imports });
    expect(await app.get(DataSource).query("SELECT to_regnamespace('waybill') AS it")).toEqual([
      { it: null },
    ]);
  });
});

test('a password that is a function reaches all connections', async () => {
  const { db, role, url } = await databaseWithRole();
  await db.sql(`GRANT CREATE ON DATABASE ${databaseOf(url)} TO ${role}`);
  const extra = { password: async () => 'secret' };
  const imports = [typeOrm({ ...partsOf(url), password: undefined, extra })];
  await expectJobsToRun(db, { dataSource, env, imports });
  const users = await db.sql(`SELECT DISTINCT usename FROM pg_stat_activity
    WHERE datname = current_database() AND application_name LIKE 'waybill%'`);
  expect(users).toEqual([{ usename: role }]);
});

test("the app's migrations are neither run nor recorded, and its log gets no line at boot", async () => {
  const db = await emptyDatabase();
  class Pending1800000000000 {
    up = (runner) => runner.query('CREATE TABLE pending ()');
  }
  const lines = [];
  const logger = new Proxy({}, { get: () => (text) => lines.push(text) });
  await db.start(hosted(db, { migrations: [Pending1800000000000], logger }));

  const tables = await db.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
  expect(tables).toEqual([{ tablename: 'applied' }]);
  expect(lines.filter((line) => /waybill|TRANSACTION/.test(line))).toEqual([]);
});

test("the app's sessions, parsers, times and pool stay its own", async () => {
  const db = await emptyDatabase();
  const types = { getTypeParser: (oid) => (oid === 20 ? Number : pg.types.getTypeParser(oid)) };
  const options = '-c TimeZone=Asia/Tokyo -c IntervalStyle=iso_8601';
  const own = { url: db.url, applicationName: 'legacy', extra: { types, options } };
  const look = (source) =>
    source.query(
      `SELECT 1::int8 AS big, '2026-03-01 12:00'::timestamp AS read, $1::timestamp::text AS written,
        (SELECT json_object_agg(name, setting) FROM pg_settings WHERE source <> 'default') AS settings`,
      [new Date('2026-03-01T12:00:00Z')],
    );
  const plain = await new DataSource({ type: 'postgres', ...own }).initialize();
  const expected = await look(plain).finally(() => plain.destroy());

  let pool;
  const opened = TypeOrmModule.forRootAsync({
    useFactory: () => ({ type: 'postgres', ...own }),
    async dataSourceFactory(given) {
      const source = await new DataSource(given).initialize();
      pool = source.driver['master'];
      return source;
    },
  });
  const instance = await expectJobsToRun(db, { dataSource, env, imports: [opened] });

  expect(await look(instance.dataSource)).toEqual(expected);
  expect((await pool.query('SELECT 1::int8 AS big')).rows).toEqual([{ big: 1 }]);
});

test("a job's transaction may not sit idle, and the app's own may", async () => {
  const db = await emptyDatabase();
  const Patient = stepJob({ timeout: '1h' });
  const [inside, ended] = [gate(), gate()];
  onTestFinished(ended.open);
  const handler = on(Patient, (step, job) =>
    job.transaction(async (tx) => {
      await apply(tx, { ...step, n: job.attempt });
      inside.open();
      if (job.attempt === 1) await ended.opened;
    }),
  );
  const instance = await db.start({
    ...hosted(db),
    env: { ...env, DATABASE_IDLE_TRANSACTION_TIMEOUT: '2s' },
    controllers: [handler],
  });
  const writing = `pg_locks WHERE relation = 'applied'::regclass
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;

  await instance.dataSource.transaction(async (tx) => {
    await apply(tx, { key: 'own', n: 0 });
    await instance.enqueue(Patient, { key: 'job', n: 0 });
    await inside.opened;
    await expect.poll(() => db.count(writing)).toBe(1);
  });
  ended.open();

  await db.drained();
  expect([await db.applied('own'), await db.applied('job')]).toEqual([[0], [2]]);
});

test('a job whose lease has passed on cannot commit', async () => {
  const db = await emptyDatabase();
  const [inside, taken] = [gate(), gate()];
  let outcome;
  const handler = on(Step, async (step, job) => {
    const work = job.transaction(async (tx) => {
      await apply(tx, step);
      inside.open();
      await taken.opened;
    });
    outcome ??= await work.catch((error) => error);
    await work;
  });
  const instance = await db.start({ ...hosted(db), controllers: [handler] });
  await instance.enqueue(Step, { key: 'a', n: 0 });
  await inside.opened;
  await db.sql(`INSERT INTO waybill.instance VALUES ('other', 'infinity', '{}');
    UPDATE waybill.lease SET owner = 'other', epoch = nextval('waybill.lease_epoch')`);
  taken.open();

  await expect.poll(() => outcome).toBeInstanceOf(Error);
  expect(await db.applied('a')).toEqual([]);
});

test('a lost connection uses no attempt', async () => {
  const db = await emptyDatabase();
  const attempts = [];
  const handler = on(Step, (step, job) =>
    job.transaction(async (tx) => {
      if (attempts.push(job.attempt) === 1)
        await tx.query('SELECT pg_terminate_backend(pg_backend_pid())');
      await apply(tx, step);
    }),
  );
  const instance = await db.start({ ...hosted(db), controllers: [handler] });
  await instance.enqueue(Step, { key: 'a', n: 0 });
  await expect.poll(() => db.applied('a')).toEqual([0]);
  expect(attempts).toEqual([1, 1]);
});

test('with replication, handlers read the primary and the rest of the app its replicas', async () => {
  const [db, replica] = [await emptyDatabase(), await emptyDatabase()];
  const replication = { master: { url: db.url }, slaves: [{ url: replica.url }] };
  const where = async () => {
    const query = instance.dataSource.createQueryBuilder().select('current_database()', 'name');
    return (await query.fromDummy().getRawOne()).name;
  };
  const seen = [];
  const handler = on(Step, async (_step, job) => {
    seen.push(await where(), await job.transaction(where));
  });
  const imports = [typeOrm({ replication })];
  const instance = await db.start({ dataSource, env, imports, controllers: [handler] });
  await instance.enqueue(Step, { key: 'a', n: 0 });
  await db.drained();

  expect(seen).toEqual([databaseOf(db.url), databaseOf(db.url)]);
  expect(await where()).toBe(databaseOf(replica.url));
});
