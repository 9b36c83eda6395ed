// What history costs the pipeline, what an entry takes, and how soon a key's comes from 20 million.
import { Logger } from '@nestjs/common';
import assert from 'node:assert/strict';
import { freePort } from '../../../libs/cli/src/stack/ports.js';
import { migrate } from '../../../libs/platform/src/database/migrate.js';
import type { Lab } from '../harness/lab.js';
import { median, type Entrant, type Row } from '../harness/race.js';
import { forward } from './forwarding.js';

const ENTRIES = 20_000_000;
const ENTRIES_OF_A_KEY = 1000;
const KEYS_READ = 100;
/** A few more than are in use under an even load. */
const GENERATIONS = [0, 1, 2, 3, 4, 5, 6, 7];

function onAndOff(name: string, target: number, setup: object): Row {
  const run = (env: object) => (lab: Lab) => forward(lab, 'waybill', { ...setup, env });
  return {
    name,
    unit: 'messages/s',
    target,
    brief: true,
    waybill: { name: 'waybill', run: run({}) },
    baseline: [{ name: 'waybill with history off', run: run({ HISTORY_RETENTION: 'off' }) }],
  };
}

/** Entries of messages, each with a cause, a correlation id and a UUID for its key. The keys take turns. */
const fill = (generation: number, count: number, keys: number) => `
  INSERT INTO waybill.history
    (generation, at, arrived, id, cause, attempts, outcome, type, group_key, correlation, message)
  SELECT ${generation}, at, at, md5(n || 'id')::uuid, md5(n || 'cause')::uuid, 1, 'done', 'message:positions',
    md5((n % ${keys})::text)::uuid, md5(n::text)::uuid, 'positions 42 ' || n || ' 1798900000000'
  FROM generate_series(${generation * count}, ${(generation + 1) * count - 1}) AS n,
    LATERAL (SELECT now() - interval '1 day' + n * interval '1 ms' AS at) AS it`;

async function migrated(lab: Lab) {
  Logger.overrideLogger(false);
  const database = await lab.database();
  await migrate(database.url, []);
  return database;
}

async function bytesOfAnEntry(lab: Lab) {
  const database = await migrated(lab);
  const count = lab.scaled(500_000, 1000);
  await database.query(fill(0, count, count / ENTRIES_OF_A_KEY));
  return (await database.value("SELECT pg_total_relation_size('waybill.history_0')")) / count;
}

/** Each answer, over HTTP, has all of a key's entries. No two of them share a page. */
async function readKeys(lab: Lab) {
  const database = await migrated(lab);
  const keys = lab.scaled(ENTRIES / ENTRIES_OF_A_KEY, KEYS_READ);
  // Building the indexes afterwards is much quicker.
  const { rows: indexes } = await database.query(`
    SELECT indexname AS name, replace(indexdef, ' ONLY ', ' ') AS sql FROM pg_indexes
    WHERE (schemaname, tablename) = ('waybill', 'history')`);
  for (const { name } of indexes) await database.query(`DROP INDEX waybill.${name}`);
  const count = (keys * ENTRIES_OF_A_KEY) / GENERATIONS.length;
  const filling = GENERATIONS.map(async (generation) => {
    const session = await lab.connect(database.name);
    await session.query(fill(generation, count, keys));
    await session.disconnect();
  });
  await Promise.all(filling);
  await database.query("SET maintenance_work_mem = '512MB'");
  for (const { sql } of indexes) await database.query(sql);
  await database.query('CHECKPOINT');

  const PORT = String(await freePort());
  const env = { PORT, DATABASE_URL: database.url, HISTORY_SIZE_LIMIT: '100000000000' };
  await (await lab.launch('waybill', {}, env)).start();
  const times: number[] = [];
  for (let n = 0; n < KEYS_READ; n++) {
    const text = await database.value(`SELECT md5('${Math.floor((n * keys) / KEYS_READ)}')::uuid`);
    const startedAt = performance.now();
    const response = await fetch(`http://127.0.0.1:${PORT}/ops/history`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ text, by: ['group'], limit: 5000 }),
    });
    const { entries } = JSON.parse(await response.text());
    times.push(performance.now() - startedAt);
    assert.equal(entries.length, ENTRIES_OF_A_KEY, "A key's entries");
  }
  // The first also loads code and opens connections, in both processes.
  return { first: times[0]!, median: median(times), slowest: Math.max(...times.slice(1)) };
}

const alone = (run: Entrant['run']): Entrant => ({ name: 'waybill', run });

export const history: Row[] = [
  onAndOff('history-single', 0.95, { handler: 'forward' }),
  onAndOff('history-batch', 0.85, { handler: 'forwardBatch', messages: 100_000 }),
  {
    name: 'history-entry',
    unit: 'bytes',
    once: true,
    waybill: alone(bytesOfAnEntry),
    baseline: [],
  },
  {
    name: 'history-read',
    unit: 'ms',
    target: 1,
    once: true,
    waybill: { ...alone(readKeys), figure: 'slowest' },
    baseline: 200,
  },
];
