// A data source that cannot keep the promises stops the boot with the cause, before any change.
import { getDataSourceToken } from '@nestjs/typeorm';
import { ServiceModule } from '@app/platform/service';
import pg from 'pg';
import { DataSource } from 'typeorm';
import { describe, expect, onTestFinished, test } from 'vitest';
import { emptyDatabase } from './support.js';

const env = { DATABASE_URL: undefined };
const dataSource = getDataSourceToken();

describe('the boot stops', () => {
  test.for(['entities', 'migrations', 'typeorm'])('for %s beside dataSource', (option) => {
    expect(() => ServiceModule.forRoot({ name: 'a', dataSource, [option]: [] })).toThrow(
      `cannot take "${option}" beside "dataSource"`,
    );
  });

  async function expectRefusal(options, reason: string, given?) {
    const db = given ?? (await emptyDatabase());
    await expect(db.start({ env, ...options })).rejects.toThrow(reason);
    expect(await db.count("pg_namespace WHERE nspname = 'waybill'")).toBe(0);
  }

  test('for a token that nothing provides', () =>
    expectRefusal({ dataSource: getDataSourceToken('typo') }, 'typoDataSource, which no module'));

  test('for a provider that is no data source', () => {
    const providers = [{ provide: 'db', useValue: {} }];
    return expectRefusal({ dataSource: 'db', providers }, 'not a TypeORM DataSource');
  });

  test('for a factory that names no data source', () => {
    const service = ServiceModule.forRootAsync({ useFactory: () => ({ name: 'a' }) as any });
    return expectRefusal({ service }, 'must give a "dataSource"');
  });

  test('for another kind of database', () =>
    expectRefusal(
      { dataSource: new DataSource({ type: 'cockroachdb', timeTravelQueries: false }) },
      'its type is "cockroachdb"',
    ));

  test.for([
    ['manualInitialization', undefined],
    ['extra.Client', { extra: { Client: class extends pg.Client {} } }],
    ['"driver" is not pg', { driver: { Pool: pg.Pool } }],
  ] as const)('for %s', async ([reason, options]) => {
    const db = await emptyDatabase();
    const source = new DataSource({ type: 'postgres', url: db.url, ...options });
    if (options) await source.initialize();
    if (options) onTestFinished(() => source.destroy());
    await expectRefusal({ dataSource: source }, reason, db);
  });
});
