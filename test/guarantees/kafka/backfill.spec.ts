// A backfill publishes every row, and never puts an older state behind a live change.
import { withContext } from '@app/platform/app';
import { backfilled, Outbox } from '@app/platform/kafka';
import { Operator } from '@app/platform/ops';
import { ServiceModule } from '@app/platform/service';
import { createTestApp } from '@app/platform/testing';
import { defineTopic } from '@app/platform/topic';
import { Module } from '@nestjs/common';
import {
  Column,
  DataSource,
  DeleteDateColumn,
  Entity,
  ManyToOne,
  OneToMany,
  PrimaryColumn,
} from 'typeorm';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { BackfillReports } from '../../../libs/platform/src/ops/backfill-reports.js';
import { execution } from '../../../libs/platform/src/execution/execution.js';
import { gate } from '../jobs/support.js';
import { range } from './support.js';

@Entity()
class Item {
  @PrimaryColumn('text') shop!: string;
  @PrimaryColumn('int') n!: number;
  @Column('text') name!: string;
  @DeleteDateColumn({ type: 'timestamptz' }) deletedAt?: Date;
  @OneToMany(() => Tag, (tag) => tag.item) tags!: Tag[];
}

@Entity()
class Tag {
  @PrimaryColumn('text') word!: string;
  @ManyToOne(() => Item, (item) => item.tags) item!: object;
}

@Entity()
class Reading {
  @PrimaryColumn('timestamptz') at!: Date;
  @Column('int') n!: number;
  @Column('text') name!: string;
}

const Items = defineTopic('items', {
  schema: z
    .object({ n: z.int(), name: z.string().min(1), tags: z.array(z.string()).optional() })
    .nullable(),
  key: (it) => String(it.n),
});

const toMessage = ({ n, name }) => ({ n, name });

function moduleOf(publishes) {
  const entities = [Item, Tag, Reading];
  @Module({
    imports: [
      ServiceModule.forRoot({ name: 'items', entities, publishes, propagate: ['x-tenant-id'] }),
    ],
  })
  class AppModule {}
  return AppModule;
}

/** A service with `rows` items that it has never published. */
async function startOwner(rows: number, source = {}) {
  const app = await createTestApp(
    moduleOf([backfilled(Items, { entity: Item, message: toMessage, ...source })]),
  );
  onTestFinished(() => app.close());
  const db = app.get(DataSource);
  await db.synchronize();
  await db.query(`INSERT INTO item SELECT 'shop', n, 'old' FROM generate_series(0, $1 - 1) AS n`, [
    rows,
  ]);
  const [operator, outbox] = [app.get(Operator), app.get(Outbox)];
  return {
    app,
    db,
    operator,
    start: (options = {}) => operator.backfill('items', 'ada', { rate: 1_000_000, ...options }),
    report: () => app.get(BackfillReports).ofOwner('items'),
    numbers: () =>
      app
        .published(Items)
        .map(({ n }) => n)
        .sort((a, b) => a - b),
    namesOf: (n: number) =>
      app
        .published(Items)
        .filter((it) => it?.n === n)
        .map((it) => it.name),
    rename: async (tx, n: number) => {
      await tx.update(Item, { n }, { name: 'new' });
      await outbox.publish(tx, Items, { n, name: 'new' });
    },
    waitsForLock: async () =>
      (
        await db.query(
          `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`,
        )
      ).length > 0,
  };
}

test('every row is published once, with its relations and headers, and not as the caller', async () => {
  const { app, db, start, report, numbers } = await startOwner(1200, {
    relations: { tags: true },
    message: async (item) =>
      item.n === 7 ? undefined : { ...toMessage(item), tags: item.tags.map((it) => it.word) },
    headers: (item) => ({ 'x-shop': item.shop }),
  });
  await db.query(`INSERT INTO tag VALUES ('red', 'shop', 1), ('round', 'shop', 1)`);
  await db.query(`UPDATE item SET "deletedAt" = now() WHERE n = 8`);

  await withContext({ 'x-tenant-id': 'operators' }, start);
  await app.drain();

  expect(numbers()).toEqual(range(1200).filter((n) => n !== 7 && n !== 8));
  expect(
    app
      .published(Items)
      .find(({ n }) => n === 1)
      .tags.sort(),
  ).toEqual(['red', 'round']);
  expect(app.publishedHeaders(Items)[0]).toEqual({ 'x-shop': 'shop', 'x-backfill': 'true' });
  expect(await report()).toMatchObject({
    state: 'finished',
    done: 1199,
    total: 1199,
    unsent: { jobs: 0 },
  });
});

test('a change to a row that has been read waits for its page, and is published after it', async () => {
  const [reading, read] = [gate(), gate()];
  const message = async (item) => (reading.open(), await read.opened, toMessage(item));
  const { app, db, start, rename, namesOf, waitsForLock } = await startOwner(3, { message });
  await start();
  const drained = app.drain();
  await reading.opened;

  let isRenamed = false;
  const renamed = db.transaction((tx) => rename(tx, 1)).then(() => (isRenamed = true));
  await expect.poll(async () => isRenamed || waitsForLock()).toBe(true);
  read.open();
  await Promise.all([renamed, drained]);
  await app.drain();

  expect(namesOf(1)).toEqual(['old', 'new']);
});

test('it waits for a row that is being changed, and holds no other meanwhile', async () => {
  const { app, db, start, rename, namesOf, waitsForLock } = await startOwner(10);
  let drained: Promise<void>;

  await db.transaction(async (tx) => {
    await rename(tx, 5);
    await tx.delete(Item, { n: 6 });
    await start();
    drained = app.drain();
    await expect.poll(waitsForLock).toBe(true);
    // Against the order of the keys, which would be a deadlock with a page that waits.
    await tx.query('SELECT FROM item WHERE n = 2 FOR UPDATE NOWAIT');
    await rename(tx, 2);
  });
  await drained;

  expect([2, 5, 6, 9].map(namesOf)).toEqual([['old', 'new'], ['new', 'new'], [], ['old']]);
});

test('it stops and goes on, or starts again, and leaves newer rows to their writers', async () => {
  let stopAt = 15;
  const message = async (item) => {
    if (item.n === stopAt) await execution.exit(() => owner.operator.stopBackfill('items', 'ada'));
    return toMessage(item);
  };
  const owner = await startOwner(30, { message });
  const { app, db, start, report, numbers } = owner;
  const run = (options?) => start({ rate: 40, ...options }).then(() => app.drain());

  await run();
  const { done } = await report();
  expect(await report()).toMatchObject({ state: 'stopped', total: 30 });
  expect(numbers()).toEqual(range(done));
  stopAt = -1;
  await db.query(`INSERT INTO item VALUES ('shop', 30, 'newer')`);
  await run({ rate: 1000 });
  expect(numbers()).toEqual(range(30));

  stopAt = 15;
  await run();
  stopAt = -1;
  const before = numbers().length;
  await run({ restart: true, rate: 1000 });
  expect(numbers()).toHaveLength(before + 31);
  expect(await report()).toMatchObject({ state: 'finished', done: 31 });
});

test('rows whose keys differ only in microseconds are all published', async () => {
  const { app, db, start, numbers } = await startOwner(0, { entity: Reading });
  await db.query(`
    INSERT INTO reading SELECT now() + n * interval '1 microsecond', n, 'old' FROM generate_series(0, 29) AS n`);

  await start();
  await app.drain();

  expect(numbers()).toEqual(range(30));
});

test('a row that breaks the contract is named, and the backfill goes on once it is mended', async () => {
  const { app, db, start, report, numbers } = await startOwner(3);
  await db.query(`UPDATE item SET name = '' WHERE n = 1`);

  await start();
  await expect(app.drain()).rejects.toThrow(/Cannot publish Item shop, 1: Invalid message.*name/);
  expect(await report()).toMatchObject({
    state: 'running',
    error: expect.stringContaining('shop, 1'),
  });
  await db.query(`UPDATE item SET name = 'mended'`);
  await app.drain({ skipWaits: true });

  expect(numbers()).toEqual([0, 1, 2]);
});

test('a page is bounded in bytes, and nothing is added to an outbox that is full', async () => {
  const { app, db, operator, start, report } = await startOwner(4000, {
    message: ({ n }) => ({ n, name: 'short' }),
  });
  await db.query(`UPDATE item SET name = repeat('x', 1500000) WHERE n < 10`);
  await db.query(`
    CREATE TABLE seen (done bigint);
    CREATE FUNCTION see() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO seen VALUES (NEW.done); RETURN NEW; END';
    CREATE TRIGGER see BEFORE UPDATE ON waybill.backfill FOR EACH ROW EXECUTE FUNCTION see()`);
  const seen = async () =>
    (await db.query('SELECT done::int FROM seen ORDER BY 1')).map(({ done }) => done);
  await operator.pause('publish:items', 'ada');

  await start();
  const drained = app.drain();
  await expect.poll(seen).toSatisfy((all) => all.at(-1) > 0 && all.at(-1) === all.at(-2));
  const { done, unsent } = await report();
  await operator.resume('publish:items', 'ada');
  await drained;

  expect((await seen())[1]).toBe(3);
  expect(done).toBeLessThanOrEqual(2500);
  expect(unsent.jobs).toBe(done);
  expect(app.published(Items)).toHaveLength(4000);
});

test('what cannot be backfilled is refused, with the cause', async () => {
  class Stranger {}
  const boot = (source) => createTestApp(moduleOf([backfilled(Items, source)]));
  await expect(boot({ entity: Stranger, message: toMessage })).rejects.toThrow(
    'reads Stranger, which is not among',
  );
  expect(() => boot({ entity: Item })).toThrow('a function as "message"');

  const { operator, start } = await startOwner(0);
  await expect(operator.backfill('item', 'ada')).rejects.toThrow('It publishes: items');
  await expect(start({ rate: 0 })).rejects.toThrow('A rate is a whole number');
});
