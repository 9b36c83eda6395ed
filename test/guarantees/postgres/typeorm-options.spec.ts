// A service's own TypeORM options behave as the manuals say, or stop the boot with the reason.
import { Controller, Module } from '@nestjs/common';
import { Ctx } from '@nestjs/microservices';
import { InjectRepository, TypeOrmModule } from '@nestjs/typeorm';
import { OnJob, type JobContext } from '@app/platform/jobs';
import { ServiceModule } from '@app/platform/service';
import { createTestApp } from '@app/platform/testing';
import {
  Column,
  DataSource,
  DefaultNamingStrategy,
  Entity,
  EventSubscriber,
  PrimaryColumn,
  Repository,
} from 'typeorm';
import { expect, onTestFinished, test } from 'vitest';
import { dataSourceOptions } from '../../../libs/platform/src/database/database-options.js';
import { stepJob, testDatabase } from './support.js';

@Entity()
class StockItem {
  @PrimaryColumn('text') sku: string;
  @Column('int') unitsLeft: number;
}

class SnakeCase extends DefaultNamingStrategy {
  columnName(property: string) {
    return property.replaceAll(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  }
}

const inserted = [];

@EventSubscriber()
class AuditSubscriber {
  afterInsert({ entity }) {
    if (entity?.sku) inserted.push(entity.sku);
  }
}

class CreateStock1800000000000 {
  async up(runner) {
    await runner.query('CREATE TABLE stock_item (sku text PRIMARY KEY, units_left int)');
    await runner.manager.insert(StockItem, { sku: 'bolt', unitsLeft: 100 });
  }
  async down() {}
}
const migrations = [CreateStock1800000000000];

const Take = stepJob({}, 'stock.take');

@Controller()
class StockHandlers {
  constructor(@InjectRepository(StockItem) private readonly items: Repository<StockItem>) {}

  @OnJob(Take)
  async take(@Ctx() job: JobContext) {
    await job.transaction(async () => {
      await this.items.decrement({ sku: 'bolt' }, 'unitsLeft', 1);
      if (job.attempt < 3) throw new Error('not yet');
    });
  }
}

@Module({
  imports: [
    ServiceModule.forRoot({
      name: 'stock',
      migrations,
      typeorm: {
        autoLoadEntities: true,
        namingStrategy: new SnakeCase(),
        subscribers: [AuditSubscriber],
        extra: { statement_timeout: 30_000 },
      },
    }),
    TypeOrmModule.forFeature([StockItem]),
  ],
  controllers: [StockHandlers],
})
class StockModule {}

test('the options reach repositories and migrations, and an injected one writes once', async () => {
  const app = await createTestApp(StockModule);
  onTestFinished(() => app.close());
  const dataSource = app.get(DataSource);

  await dataSource.getRepository(StockItem).save({ sku: 'nut', unitsLeft: 5 });
  await app.enqueue(Take, { key: 'bolt', n: 0 });
  await app.advance('1s');

  expect(inserted).toEqual(['bolt', 'nut']);
  expect(await dataSource.query('SELECT units_left FROM stock_item ORDER BY sku')).toEqual([
    { units_left: 99 },
    { units_left: 5 },
  ]);
  expect(await dataSource.query('SHOW statement_timeout')).toEqual([{ statement_timeout: '30s' }]);
});

test('logging, a schema and a default isolation level apply', async () => {
  const db = await testDatabase();
  const queries = [];
  const logger = new Proxy({}, { get: () => (text) => queries.push(text) });
  class Nothing1800000000000 {
    async up() {}
  }
  const typeorm = { logger, schema: 'shop', isolationLevel: 'REPEATABLE READ' };

  const { dataSource } = await db.start({ typeorm, migrations: [Nothing1800000000000] });

  const level = await dataSource.transaction((tx) => tx.query('SHOW transaction_isolation'));
  expect(level).toEqual([{ transaction_isolation: 'repeatable read' }]);
  expect(queries).toContain('SHOW transaction_isolation');
  expect(await db.count('shop.migrations')).toBe(1);
});

test('a second default data source stops the boot', async () => {
  const db = await testDatabase();
  const imports = [TypeOrmModule.forRoot({ type: 'postgres', url: db.url })];
  await expect(db.start({ imports })).rejects.toThrow('Move its options to ServiceModule.forRoot');
});

test.for([
  [{ synchronize: true }, 'synchronize: it can drop data'],
  [{ dropSchema: true }, 'dropSchema: it would drop waiting jobs'],
  [{ replication: { slaves: [] } }, 'replication: a replica may lack'],
  [{ host: 'elsewhere' }, 'use DATABASE_URL'],
  [{ type: 'mysql' }, 'jobs are kept in Postgres'],
  [{ subscribers: ['dist/*.subscriber.js'] }, 'list classes and not paths'],
  [{ extra: { max: 5 } }, 'extra.max: the library sets up the pool'],
] as any[])('%j is refused', ([typeorm, reason]) => {
  expect(() => dataSourceOptions('', { typeorm })).toThrow(reason);
});
