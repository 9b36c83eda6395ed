// Once in the database: an id is recognised for its whole retention, whichever generation
// holds it, and whatever else happens at that moment. It is then forgotten with no row deleted.
import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { migrate } from '../../../libs/platform/src/database/migrate.js';
import { forgetIds } from '../../../libs/platform/src/kafka/inbox/forget-ids.js';
import { storeEntries } from '../../../libs/platform/src/kafka/inbox/store-entries.js';
import { databaseWithRole, range } from '../postgres/support.js';

const DAY = 86_400_000;
const KEEP = 3 * DAY;

// The table in which format 1 kept its ids.
const OLD_ID = `INSERT INTO waybill.inbox (key) VALUES (decode($1, 'hex'))`;

const identity = (n: number) => n.toString(16).padStart(32, '0');
/** A number below 0 stands for a message with no id, which was sent at that many hours. */
const entry = (n: number) => ({
  origin: 0,
  queue: 'default',
  group: 'a',
  id: randomUUID(),
  type: 'step',
  meta: null,
  identity: identity(Math.abs(n)),
  sentAt: n < 0 ? -n * 3_600_000 : undefined,
  outcome: { payload: '{}' },
});

/** Sessions of a role that may only read and write. Their stores give the numbers that were new. */
async function setUp() {
  const { db, role, url } = await databaseWithRole();
  await migrate(db.url, []);
  await db.sql(`
    CREATE PUBLICATION everything FOR ALL TABLES;
    GRANT USAGE ON SCHEMA waybill TO ${role};
    GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA waybill TO ${role}`);

  async function session() {
    const client = new pg.Client(url).on('error', () => {});
    await client.connect();
    onTestFinished(() => client.end());
    const sql = async (text: string, values?) => (await client.query(text, values)).rows;
    const pool = { run: ({ text }, values) => sql(text, values) } as any;
    const numbers = (rows) => rows.map((it) => parseInt(it.identity, 16));
    return {
      sql,
      current: async (ids, again = false) =>
        numbers(await storeEntries(pool, ids.map(entry), again)),
      old: (id) => sql(OLD_ID, [identity(id)]),
      forget: (keepMs = KEEP) => forgetIds(pool, keepMs),
    };
  }
  const pass = (days: number) =>
    db.sql(`
      UPDATE waybill.inbox_generation SET closed_at = closed_at - interval '${days * 24} hours';
      UPDATE waybill.inbox SET received_at = received_at - interval '${days * 24} hours'`);
  const waiting = `pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
  const someoneWaits = () => expect.poll(() => db.count(waiting)).toBe(1);
  return { db, role, session, pass, someoneWaits, a: await session(), b: await session() };
}

test('an id is kept for its retention and at most a third longer, and goes with no DELETE', async () => {
  const { db, a, pass } = await setUp();
  await db.sql(`
    CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'A row was deleted'; END $$;
    CREATE TRIGGER refuse BEFORE DELETE ON waybill.inbox_key FOR EACH ROW EXECUTE FUNCTION refuse();
    CREATE TRIGGER refuse BEFORE DELETE ON waybill.inbox FOR EACH ROW EXECUTE FUNCTION refuse()`);
  await a.old(1000);

  // One id each half day, twice round the ring.
  for (const now of range(18)) {
    await a.current([now], now % 2 === 0);
    await pass(0.5);
    await a.forget();
    await a.sql('BEGIN');
    const forgotten = await a.current([...range(now + 1), 1000]);
    await a.sql('ROLLBACK');
    for (const id of [...range(now + 1), 1000]) {
      const days = (now + 1 - (id % 1000)) / 2;
      if (days < 3) expect(forgotten, `after ${days} days`).not.toContain(id);
      if (days >= 4) expect(forgotten, `after ${days} days`).toContain(id);
    }
  }
});

test('a message with no id is recognised in any generation, whatever the order of timestamps', async () => {
  const { db, a, pass } = await setUp();
  const stored = [];
  // Some are from the far future or the past, and some come with messages that have an id.
  for (const ids of [[-10, -20], [-9000, 1], [-5, -40], [-60]]) {
    await pass(stored.length > 0 ? 1 : 0);
    await a.forget();
    expect(await a.current(ids)).toEqual(ids.map(Math.abs));
    stored.push(...ids);
    for (const id of stored) expect(await a.current([id]), `${id}`).toEqual([]);
    expect(await a.current(stored)).toEqual([]);
  }
  expect(await db.count('(SELECT DISTINCT generation FROM waybill.inbox_key) AS it')).toBe(4);

  // A new one is not looked for where all are older.
  const scans = `SELECT pg_stat_get_xact_numscans('waybill.inbox_key_0_pkey'::regclass) AS scans`;
  await a.sql('BEGIN; SET LOCAL enable_seqscan = off');
  const before = await a.sql(scans);
  expect(await a.current([-80])).toEqual([80]);
  expect(await a.sql(scans)).toEqual(before);
  await a.current([2]);
  expect(await a.sql(scans)).not.toEqual(before);
});

test('of two stores at once, only the first makes a job', async () => {
  const { a, b, someoneWaits } = await setUp();
  await a.sql('BEGIN');
  expect(await a.current([1])).toEqual([1]);
  const storing = b.current([1, 2]);
  await someoneWaits();
  await a.sql('COMMIT');
  expect(await storing).toEqual([2]);
  expect(await a.current([1, 2])).toEqual([]);
});

test('racing stores and rotations make one job of each id', async () => {
  const { db, a, b, pass, session, someoneWaits } = await setUp();
  const open = () =>
    db.sql('SELECT generation FROM waybill.inbox_generation WHERE closed_at IS NULL');
  const c = await session();

  // A generation stays open while a store is writing to it.
  await pass(1);
  await a.sql('BEGIN');
  await a.current([1]);
  await b.forget();
  expect(await open()).toEqual([{ generation: 0 }]);
  await a.sql('COMMIT');

  // A store that comes during a rotation waits for it, and only one of two instances rotates.
  await b.sql('BEGIN');
  await b.forget();
  const storing = a.current([1, 2]);
  await someoneWaits();
  const rotating = c.forget();
  await b.sql('COMMIT');
  await rotating;
  expect(await storing).toEqual([2]);
  expect(await open()).toEqual([{ generation: 1 }]);
  expect(await db.count('waybill.inbox_key_1')).toBe(1);
  expect(await c.current([1, 2, 3])).toEqual([3]);
});

test('forgetting waits for a backup and holds up no store, and is refused to a role that only reads', async () => {
  const { db, role, a, b, pass } = await setUp();
  await a.current([1]);
  await a.old(2);
  await b.sql('BEGIN; LOCK waybill.inbox_key, waybill.inbox IN ACCESS SHARE MODE');
  const passFourDays = async () => {
    for (const _ of range(4)) await pass(1).then(() => a.forget());
  };

  await passFourDays();
  expect(await a.current([1, 2, 3])).toEqual([3]);
  await b.sql('COMMIT');
  await passFourDays();
  expect(await a.current([1, 2])).toEqual([1, 2]);

  await db.sql(`REVOKE DELETE ON waybill.inbox_key FROM ${role}`);
  await expect(a.forget(1)).rejects.toThrow('permission denied');
});
