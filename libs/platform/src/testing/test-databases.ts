import { AsyncLocalStorage } from 'node:async_hooks';
import type { ModulesContainer } from '@nestjs/core';
import pg from 'pg';
import { DataSource } from 'typeorm';
import type { AppModule } from '../app/create-app.js';
import { DATABASE_OPTIONS, type PostgresOptions } from '../database/database-options.js';
import { isLibrarys, redirect, targetOf, targetOfUrl } from '../database/internals/redirect.js';
import { providersUnder } from '../settings/check-settings.js';
import { createMigratedDatabase, type TestDatabase } from './test-database.js';

type Initialize = (this: DataSource) => Promise<DataSource>;

const booting = new AsyncLocalStorage<TestDatabases>();
/** The data sources that an app provides, and may open at any time. */
const owners = new WeakMap<DataSource, TestDatabases>();
let stockInitialize: Initialize | undefined;

/** A data source that is opened again has the options of its last test by then. */
const originals = new WeakMap<DataSource, PostgresOptions>();

/**
 * The databases of one test app. Each Postgres data source that the app opens is led to
 * one of these, so that a test never reaches the database that the app is set up for. It is done
 * in `initialize`, since an app can make a data source in too many ways to override them all.
 */
export class TestDatabases {
  private readonly byTarget = new Map<string, TestDatabase>();
  private readonly withTables = new Set<TestDatabase>();
  private readonly opened: DataSource[] = [];
  private line: Promise<unknown> = Promise.resolve();
  private fail: ((error: unknown) => void) | undefined;

  private constructor(
    readonly first: TestDatabase,
    /** Whether the app opens the service's data source, and not the library. */
    readonly isGuest: boolean,
  ) {}

  static async for(module: AppModule): Promise<TestDatabases> {
    const providers = [...(await providersUnder(module))] as { provide?: unknown }[];
    const isGuest = !providers.some((it) => it?.provide === DATABASE_OPTIONS);
    return new TestDatabases(await createMigratedDatabase(), isGuest);
  }

  boot<T>(work: () => Promise<T>): Promise<T> {
    if (!stockInitialize) {
      const stock = (stockInitialize = Reflect.get<DataSource, 'initialize'>(
        DataSource.prototype,
        'initialize',
      ));
      DataSource.prototype.initialize = function () {
        return (booting.getStore() ?? owners.get(this))?.intercept(this) ?? stock.call(this);
      };
    }
    return new Promise<T>((resolve, reject) => {
      this.fail = reject;
      booting.run(this, work).then(resolve, reject);
    }).finally(() => (this.fail = undefined));
  }

  /** Leads those of the app's providers too that it has not opened yet. */
  adopt(modules: ModulesContainer): void {
    for (const { providers } of modules.values()) {
      for (const { instance } of providers.values()) {
        if (instance instanceof DataSource) owners.set(instance, this);
      }
    }
  }

  /** For handlers, which may open a data source when they first need it. */
  within<T>(work: () => T): T {
    return booting.run(this, work);
  }

  async drop(): Promise<void> {
    await this.line;
    // A boot that failed has closed none of them.
    await Promise.all(this.opened.filter((it) => it.isInitialized).map((it) => it.destroy()));
    await Promise.all(this.all().map((it) => it.drop()));
  }

  private all(): TestDatabase[] {
    return [...new Set([this.first, ...this.byTarget.values()])];
  }

  /** Undefined for a data source that opens as it is. */
  intercept(dataSource: DataSource): Promise<DataSource> | undefined {
    if (dataSource.options.type !== 'postgres' || dataSource.isInitialized) return undefined;
    if (isLibrarys(dataSource)) return this.refuseIfElsewhere(dataSource);
    // Beside the library's own, it is some other system's, which the test's `env` chooses.
    if (!this.isGuest) return undefined;
    const opened = this.line.then(() => this.open(dataSource));
    this.line = opened.catch(() => undefined);
    return opened.catch((error: unknown) => {
      if (!this.fail) throw error;
      // Nest would try again for half a minute, and the test would time out with no cause.
      this.fail(error);
      return new Promise<never>(() => undefined);
    });
  }

  private refuseIfElsewhere(dataSource: DataSource): Promise<never> | undefined {
    const target = targetOf(dataSource);
    if (!this.isGuest || this.all().some(({ url }) => targetOfUrl(url) === target))
      return undefined;
    const message =
      "The service's data source was open before createTestApp(), so it leads to the app's own " +
      'database. Initialize it in a provider, as TypeOrmModule.forRoot() does.';
    return Promise.reject(new Error(message));
  }

  private async open(dataSource: DataSource): Promise<DataSource> {
    const options = originals.get(dataSource) ?? (dataSource.options as PostgresOptions);
    originals.set(dataSource, options);
    const target = targetOf(Object.assign(dataSource, { options }));
    const database =
      this.byTarget.get(target) ??
      (this.byTarget.size === 0 || target === targetOfUrl(this.first.url)
        ? this.first
        : await createMigratedDatabase());
    this.byTarget.set(target, database);
    redirect(dataSource, database.url);
    this.opened.push(dataSource);
    await (stockInitialize as Initialize).call(dataSource);
    await makeTables(dataSource, options, this.withTables.has(database));
    this.withTables.add(database);
    return dataSource;
  }
}

/** As the app's options say. If they leave it to a deployment: by the migrations, or else the entities. */
async function makeTables(
  dataSource: DataSource,
  { schema, synchronize, migrationsRun, migrationsTransactionMode }: PostgresOptions,
  hasTables: boolean,
): Promise<void> {
  const createSchemas = async (names: (string | undefined)[]): Promise<void> => {
    for (const name of new Set(names)) {
      if (name) await dataSource.query(`CREATE SCHEMA IF NOT EXISTS ${pg.escapeIdentifier(name)}`);
    }
  };
  const hasMigrations = dataSource.migrations.length > 0;
  await createSchemas([schema]);
  if (hasMigrations && (migrationsRun || !synchronize)) {
    await dataSource.runMigrations({ transaction: migrationsTransactionMode });
  }
  if (synchronize || !(hasMigrations || hasTables)) {
    await createSchemas(dataSource.entityMetadatas.map((entity) => entity.schema));
    await dataSource.synchronize();
  }
}
