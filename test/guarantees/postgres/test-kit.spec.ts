// The test kit gives an app that opens its own data source a database of the test's, and never
// reaches the one that the app is set up for.
import { Controller, Get, Module } from '@nestjs/common';
import { Ctx, MessagePattern, Payload } from '@nestjs/microservices';
import { getDataSourceToken, InjectRepository, TypeOrmModule } from '@nestjs/typeorm';
import { OnJob } from '@app/platform/jobs';
import { ServiceModule } from '@app/platform/service';
import { createTestApp } from '@app/platform/testing';
import { Column, DataSource, Entity, PrimaryColumn, type Repository } from 'typeorm';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { CreateOwner1798600020000 } from '../../../libs/platform/src/database/migrations/create-owner.js';
import { createMigratedDatabase } from '../../../libs/platform/src/testing/test-database.js';
import { databaseOf, databaseWithRole, emptyDatabase, range, sql, stepJob } from './support.js';

@Entity()
class Visit {
  @PrimaryColumn('text') key: string;
  @Column('int') n: number;
}

class CreateVisit1800000000000 {
  up = (runner) => runner.query('CREATE TABLE visit (key text PRIMARY KEY, n int, migrated bool)');
}

const Step = stepJob();

@Controller()
class Visits {
  constructor(@InjectRepository(Visit) private readonly visits: Repository<Visit>) {}

  @Get('visits')
  list() {
    return this.visits.find();
  }

  @OnJob(Step)
  save(@Payload() step, @Ctx() job) {
    return job.transaction(() => this.visits.insert(step));
  }
}

const dataSource = getDataSourceToken();

function appWith(imports, service = ServiceModule.forRoot({ name: 'legacy', dataSource })) {
  @Module({
    imports: [service, ...imports, TypeOrmModule.forFeature([Visit])],
    controllers: [Visits],
  })
  class AppModule {}
  return AppModule;
}

const typeOrm = (options) =>
  TypeOrmModule.forRoot({ type: 'postgres', entities: [Visit], ...options });

/** The app's own database. The test fails if the app so much as connects to it. */
async function realDatabase() {
  const db = await emptyDatabase();
  const name = databaseOf(db.url);
  await sql(process.env.POSTGRES_URL, `ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
  const { hostname: host, port, username, password } = new URL(db.url);
  return { url: db.url, parts: { host, port: Number(port), username, password, database: name } };
}

async function start(module, options?) {
  const app = await createTestApp(module, options);
  onTestFinished(() => app.close());
  return app;
}

async function visit(app, table = 'visit') {
  await app.enqueue(Step, { key: 'a', n: 1 });
  await app.drain();
  return app.get(DataSource).query(`TABLE ${table}`);
}

const [SYNCHRONIZED, MIGRATED] = [[{ key: 'a', n: 1 }], [{ key: 'a', n: 1, migrated: null }]];
const migrations = [CreateVisit1800000000000];

test.for([
  ['synchronize', ({ url }) => ({ url, synchronize: true, dropSchema: true }), SYNCHRONIZED],
  [
    'migrationsRun',
    ({ parts }) => ({ ...parts, ssl: true, migrations, migrationsRun: true }),
    MIGRATED,
  ],
  ['migrations that a deployment runs', ({ url }) => ({ url, migrations }), MIGRATED],
  ['entities alone', ({ url }) => ({ extra: { connectionString: url } }), SYNCHRONIZED],
  [
    'replicas',
    ({ url }) => ({ replication: { master: { url }, slaves: [{ url }] } }),
    SYNCHRONIZED,
  ],
] as const)('an app with %s', async ([, options, rows]) => {
  expect(await visit(await start(appWith([typeOrm(options(await realDatabase()))])))).toEqual(rows);
});

test("its routes are left to the app's own guards, as in production", async () => {
  const { url } = await realDatabase();
  @Module({
    imports: [
      TypeOrmModule.forRoot({ type: 'postgres', url, autoLoadEntities: true, migrations }),
      TypeOrmModule.forFeature([Visit]),
      ServiceModule.forRoot({ name: 'legacy', dataSource: getDataSourceToken() }),
    ],
    controllers: [Visits],
  })
  class AppModule {}
  const app = await start(AppModule);
  expect((await app.as(null).fetch('/visits')).status).toBe(200);
});

test('apps that start at once from one module have a database each, with its schema', async () => {
  const module = appWith([typeOrm({ url: (await realDatabase()).url, schema: 'shop' })]);
  const apps = await Promise.all([start(module), start(module, { override: () => {} })]);
  for (const app of apps) expect(await visit(app, 'shop.visit')).toEqual(SYNCHRONIZED);
});

test('a data source that the app keeps in a constant serves one test after another', async () => {
  const { url } = await realDatabase();
  const kept = new DataSource({ type: 'postgres', url, entities: [Visit], synchronize: true });
  const module = appWith(
    [TypeOrmModule.forRootAsync({ useFactory: () => ({}), dataSourceFactory: async () => kept })],
    ServiceModule.forRootAsync({ useFactory: () => ({ name: 'legacy', dataSource }) }),
  );
  for (const _ of range(2)) {
    const app = await createTestApp(module);
    expect(await visit(app).finally(() => app.close())).toEqual(SYNCHRONIZED);
  }
});

test('further data sources share a database only if they did, and all are dropped', async () => {
  const [main, other] = [await realDatabase(), await realDatabase()];
  const app = await createTestApp(
    appWith([
      typeOrm({ url: main.url }),
      typeOrm({ name: 'same', ...main.parts }),
      typeOrm({ name: 'other', url: other.url }),
    ]),
  );
  const names = [];
  for (const name of ['default', 'same', 'other']) {
    const source = app.get<DataSource>(getDataSourceToken(name));
    names.push((await source.query('SELECT current_database() AS name'))[0].name);
  }
  await app.close();

  expect(names.map((name) => names.indexOf(name))).toEqual([0, 0, 2]);
  const left = `SELECT FROM pg_database WHERE datname IN ('${names.join("', '")}')`;
  expect(await sql(process.env.POSTGRES_URL, left)).toEqual([]);
});

test("beside the library's own data source, a named one goes where it says", async () => {
  const reports = await emptyDatabase();
  const service = ServiceModule.forRoot({ name: 'own', entities: [Visit] });
  const app = await start(appWith([typeOrm({ name: 'reports', url: reports.url })], service));
  expect(await app.get<DataSource>(getDataSourceToken('reports')).query('TABLE applied')).toEqual(
    [],
  );
});

test("beside the library's own, so does one that a provider opens", async () => {
  const { url } = await emptyDatabase();
  const useFactory = () => new DataSource({ type: 'postgres', url }).initialize();
  const reports = { module: class {}, providers: [{ provide: 'reports', useFactory }] };
  const app = await start(
    appWith([reports], ServiceModule.forRoot({ name: 'own', entities: [Visit] })),
  );
  onTestFinished(() => app.get<DataSource>('reports').destroy());
  expect(await app.get<DataSource>('reports').query('TABLE applied')).toEqual([]);
});

test('a data source that is opened after the boot does not reach its real database', async () => {
  const { url } = await realDatabase();
  const Late = stepJob();
  @Controller()
  class Opener {
    @OnJob(Late)
    async open() {
      await new DataSource({ type: 'postgres', url }).initialize();
    }
  }
  const late = typeOrm({ name: 'late', url, manualInitialization: true });
  @Module({
    imports: [ServiceModule.forRoot({ name: 'legacy', dataSource }), typeOrm({ url }), late],
    controllers: [Opener],
  })
  class AppModule {}
  const app = await start(AppModule);

  const opened = await app.get<DataSource>(getDataSourceToken('late')).initialize();
  expect(await opened.query('TABLE visit')).toEqual([]);
  await app.enqueue(Late, { key: 'a', n: 1 });
  await expect(app.drain()).resolves.toBeUndefined();
});

test('an app whose main.ts connects a transport for its @MessagePattern starts', async () => {
  @Controller()
  class Replies {
    @MessagePattern('double')
    double() {}
  }
  const { url } = await realDatabase();
  const app = await start(
    appWith([typeOrm({ url }), { module: class {}, controllers: [Replies] }]),
  );
  expect(await visit(app)).toHaveLength(1);
});

test('a data source that is open already is refused, and its database left as it is', async () => {
  const db = await emptyDatabase();
  const open = await new DataSource({ type: 'postgres', url: db.url }).initialize();
  onTestFinished(() => open.destroy());
  const module = ServiceModule.forRoot({ name: 'legacy', dataSource: open });
  await expect(createTestApp(module)).rejects.toThrow('was open before createTestApp()');
  expect(await db.count("pg_namespace WHERE nspname = 'waybill'")).toBe(0);
});

test('a migration that fails is reported at once', async () => {
  const up = vi.fn(() => Promise.reject(new Error('No such luck')));
  class Broken1800000000000 {
    up = up;
  }
  const module = appWith([typeOrm({ migrations: [Broken1800000000000] })]);
  await expect(createTestApp(module)).rejects.toThrow('No such luck');
  expect(up).toHaveBeenCalledOnce();
});

describe('the template', () => {
  /** A role of its own has templates of its own. */
  async function server() {
    const { db, role, url } = await databaseWithRole();
    await db.sql(`ALTER ROLE ${role} CREATEDB`);
    const owned = () => db.sql(`SELECT datname FROM pg_database WHERE datdba = '${role}'::regrole`);
    onTestFinished(async () => {
      for (const { datname } of await owned()) await db.sql(`DROP DATABASE ${datname}`);
    });
    return { url, owned };
  }

  test('is built once for those who ask together', async () => {
    const { url, owned } = await server();
    const copies = await Promise.all(range(3).map(() => createMigratedDatabase(url)));
    for (const copy of copies) expect(await sql(copy.url, 'TABLE waybill.owner')).toEqual([]);
    expect(await owned()).toHaveLength(copies.length + 1);
  });

  test('is built again when the text of a migration changes', async () => {
    const { url } = await server();
    await createMigratedDatabase(url);
    vi.spyOn(CreateOwner1798600020000.prototype, 'up').mockImplementation((runner) =>
      runner.query('CREATE TABLE waybill.owner AS SELECT 1 AS changed'),
    );
    const copy = await createMigratedDatabase(url);
    expect(await sql(copy.url, 'TABLE waybill.owner')).toEqual([{ changed: 1 }]);
  });
});
