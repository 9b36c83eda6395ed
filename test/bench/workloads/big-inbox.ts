// The pipeline, on a database whose inbox already holds the ids of 20 million messages.
import { Logger } from '@nestjs/common';
import assert from 'node:assert/strict';
import { migrate } from '../../../libs/platform/src/database/migrate.js';
import type { Database, Lab } from '../harness/lab.js';
import type { Entrant, Row } from '../harness/race.js';
import { forward } from './forwarding.js';

const IDS = 20_000_000;
const GENERATIONS = [0, 1, 2, 3];

/**
 * Every generation is full, as just before a rotation. The keys lie evenly over all hashes, and the
 * index is built afterwards, which is quick, with its pages as full as random inserts leave them.
 */
const fillGeneration = (n: number, ids: number) => `
  ALTER TABLE waybill.inbox_key_${n} DROP CONSTRAINT inbox_key_${n}_pkey;
  INSERT INTO waybill.inbox_key_${n}
  SELECT ${n}, (lpad(to_hex(generate_series(0::bigint, ${ids - 1}) * ${Math.floor(2 ** 48 / ids)}), 12, '0')
    || '${String(n).repeat(20)}')::uuid;
  SET maintenance_work_mem = '256MB';
  ALTER TABLE waybill.inbox_key_${n} ADD PRIMARY KEY (key) WITH (fillfactor = 70);
  ALTER INDEX waybill.inbox_key_${n}_pkey RESET (fillfactor)`;

async function fill(lab: Lab, database: Database, ids: number) {
  Logger.overrideLogger(false);
  await migrate(database.url, []);
  if (ids === 0) return;
  const filling = GENERATIONS.map(async (n) => {
    const session = await lab.connect(database.name);
    const results = await session.query(fillGeneration(n, ids / GENERATIONS.length));
    assert.equal(results[1].rowCount, ids / GENERATIONS.length, 'Ids stored');
    await session.disconnect();
  });
  await Promise.all(filling);
  // The closed generations hold what was sent until two days ago.
  const sent = 'UPDATE waybill.inbox_generation SET sent_until = $1';
  await database.query(sent, [Date.now() - 2 * 86_400_000]);
}

const withIds = (name: string, full: number): Entrant => ({
  name,
  run: (lab) => {
    const ids = GENERATIONS.length * lab.scaled(full / GENERATIONS.length, 0);
    const open = () => lab.copyOf(`${ids} ids`, (database) => fill(lab, database, ids));
    return forward(lab, 'waybill', { handler: 'forwardBatch' }, open);
  },
});

export const bigInbox: Row[] = [
  {
    name: 'pipeline-big-inbox',
    unit: 'messages/s',
    target: 0.8,
    waybill: withIds('waybill', IDS),
    baseline: [withIds('waybill with an empty inbox', 0)],
  },
];
