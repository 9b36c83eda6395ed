// Times are right whatever the server's output settings and the two time zones.
import fc from 'fast-check';
import { readFile } from 'node:fs/promises';
import { Column, CreateDateColumn, DataSource, Entity, LessThan, PrimaryColumn } from 'typeorm';
import { expect, onTestFinished, test, vi } from 'vitest';
import { dataSourceOptions } from '../../../libs/platform/src/database/database-options.js';
import { databaseOf, expectJobsToRun, testDatabase } from './support.js';

@Entity()
class Visit {
  @PrimaryColumn('int') id: number;
  @CreateDateColumn() createdAt: Date;
  @Column('timestamp', { nullable: true }) plain: Date;
  @Column('timestamptz', { nullable: true }) zoned: Date;
  @Column('date', { nullable: true }) day: string;
}

const TABLE = `CREATE TABLE visit (
  id int PRIMARY KEY, "createdAt" timestamp DEFAULT now(), plain timestamp, zoned timestamptz, day date)`;

function useProcessZone(zone: string) {
  vi.stubEnv('TZ', zone);
  onTestFinished(() => void vi.unstubAllEnvs());
}

async function expectTimesToHold(dataSource: DataSource) {
  const visits = dataSource.getRepository(Visit);
  const at = new Date('2026-07-01T23:30:00.123Z');
  await dataSource.query('INSERT INTO visit (id) VALUES (1)');
  await visits.save({ id: 2, plain: at, zoned: at, day: '2026-03-01' });

  const [filled, saved] = await visits.find({ order: { id: 'ASC' } });
  expect(Math.abs(+filled.createdAt - Date.now())).toBeLessThan(600_000);
  expect(saved).toMatchObject({ plain: at, zoned: at, day: '2026-03-01' });
  // Postgres's own reading of the column agrees.
  expect(await dataSource.query('SELECT id FROM visit WHERE plain = zoned')).toEqual([{ id: 2 }]);
  const before = (ms: number) => visits.countBy({ createdAt: LessThan(new Date(Date.now() + ms)) });
  expect([await before(-600_000), await before(600_000)]).toEqual([0, 2]);

  // pg reads a day as midnight in the process's zone, which can be the day before in the session's.
  const [read] = await dataSource.query('SELECT day, ARRAY[day] AS days FROM visit WHERE id = 2');
  const again = 'SELECT id FROM visit WHERE day = $1 AND day = ANY ($2)';
  expect(await dataSource.query(again, [read.day, read.days])).toEqual([{ id: 2 }]);
}

test('a service in New York, on a server in UTC whose output is German', async () => {
  useProcessZone('America/New_York');
  const db = await testDatabase();
  const settings = {
    TimeZone: 'UTC',
    DateStyle: 'German',
    IntervalStyle: 'iso_8601',
    extra_float_digits: -10,
    bytea_output: 'escape',
  };
  for (const [name, value] of Object.entries(settings)) {
    await db.sql(`ALTER DATABASE ${databaseOf(db.url)} SET ${name} = '${value}'`);
  }
  await db.sql(TABLE);

  const { dataSource } = await expectJobsToRun(db, { entities: [Visit] });

  await expectTimesToHold(dataSource);
  const [row] = await dataSource.query(`
    SELECT interval '90 minutes' AS wait, 1798156800123.5::float8 AS ms, '\\x00ff5c'::bytea AS bytes,
      '01.03.2026'::date::text AS typed`);
  expect(row).toMatchObject({
    wait: { hours: 1, minutes: 30 },
    ms: 1798156800123.5,
    bytes: Buffer.from([0, 255, 92]),
    typed: '2026-03-01',
  });
});

test('timestamps are in the zone of the session, as Postgres itself reads them', async () => {
  const db = await testDatabase();
  await db.sql(TABLE);
  const anyTime = fc.date({ min: new Date(1850, 0), max: new Date(2036, 0), noInvalidDate: true });
  // Around the changes of the clocks in Berlin and on Lord Howe.
  const changes = ['2026-03-29T01:00Z', '2026-10-25T01:00Z', '2026-04-04T15:00Z'].flatMap((it) =>
    [-3_600_001, -1, 0, 1_800_000, 3_600_000].map((ms) => new Date(Date.parse(it) + ms)),
  );

  for (const [own, server] of [
    ['UTC', 'Europe/Berlin'],
    ['Europe/Berlin', 'UTC'],
    ['Asia/Tokyo', 'Australia/Lord_Howe'],
    ['America/New_York', 'UTC+3'],
    ['Asia/Tokyo', 'Asia/Tokyo'],
  ]) {
    useProcessZone(own);
    const url = `${db.url}?options=${encodeURIComponent(`-c TimeZone=${server}`)}`;
    const dataSource = await new DataSource(
      dataSourceOptions(url, { entities: [Visit] }),
    ).initialize();
    onTestFinished(() => dataSource.destroy());
    await db.sql('TRUNCATE visit');
    await expectTimesToHold(dataSource);
    if (own === server) continue;

    const times = [...changes, ...fc.sample(anyTime, { seed: 1, numRuns: 100 })];
    const rows = await dataSource.query(
      `SELECT plain, ARRAY[plain, NULL] AS list, plain::timestamptz AS meant, zoned,
        plain = zoned::timestamp AS agrees, 'infinity'::timestamp AS never
      FROM unnest($1::timestamp[], $2::timestamptz[]) AS it (plain, zoned)`,
      [times, times],
    );
    const expected = rows.map(({ meant }, index) => {
      const zoned = times[index];
      return { plain: meant, list: [meant, null], meant, zoned, agrees: true, never: Infinity };
    });
    expect(rows).toEqual(expected);
  }
});

test("what release 0.1.0 wrote from UTC to a server in Berlin reads the same after the changelog's step", async () => {
  useProcessZone('UTC');
  const db = await testDatabase();
  await db.sql(`ALTER DATABASE ${databaseOf(db.url)} SET TimeZone = 'Europe/Berlin'`);
  await db.sql(TABLE);
  // That release used TypeORM and pg as they come.
  const stock = await new DataSource({
    type: 'postgres',
    url: db.url,
    entities: [Visit],
  }).initialize();
  onTestFinished(() => stock.destroy());
  const times = [new Date('2026-01-01T12:00Z'), new Date('2026-07-01T12:00Z')];
  await stock.manager.insert(
    Visit,
    times.map((plain, id) => ({ id, plain })),
  );
  const before = await stock.manager.find(Visit, { order: { id: 'ASC' } });

  const [step] = /ALTER DATABASE \w+ SET TimeZone = 'UTC'/.exec(
    await readFile('CHANGELOG.md', 'utf8'),
  )!;
  await db.sql(step.replace('billing', databaseOf(db.url)));
  const { dataSource } = await expectJobsToRun(db, { entities: [Visit] });

  expect(before.map(({ plain }) => plain)).toEqual(times);
  expect(await dataSource.manager.find(Visit, { order: { id: 'ASC' } })).toEqual(before);
});
