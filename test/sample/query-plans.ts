// Explains the sample's statements on a million positions, in a database that it drops afterwards.
// Usage: POSTGRES_URL=... node tools/bin/run.mjs test/sample/query-plans.ts
import { TransportStatus } from '@app/contracts';
import { paginate } from '@app/platform/graphql';
import { DataSource, type EntityManager } from 'typeorm';
import { MATCH_AGAIN, STORE_POINTS } from '../../apps/telemetry/src/matching.sql.js';
import { migrations as telemetryTables } from '../../apps/telemetry/src/migrations/index.js';
import { Position } from '../../apps/telemetry/src/position.entity.js';
import { lastPositions, positionCounts } from '../../apps/telemetry/src/telemetry.loaders.js';
import { TelemetryService } from '../../apps/telemetry/src/telemetry.service.js';
import { migrations as transportsTables } from '../../apps/transports/src/migrations/index.js';
import { Transport } from '../../apps/transports/src/transport.entity.js';
import { createTestDatabase } from '../../libs/platform/src/testing/test-database.js';

const RUNS = 9;

// Vehicles report in turn, so a transport's points lie on as many pages as it has points.
const FILL = `
  INSERT INTO assignment
  SELECT md5(v::text)::uuid, 'v' || v, now(), '2026-01-01' FROM generate_series(1, 1000) v;
  INSERT INTO position (vehicle_id, lat, lon, recorded_at, transport_id)
  SELECT 'v' || v, 59, 24, timestamptz '2026-01-01' + n * interval '1 minute',
    CASE WHEN n > 0 THEN md5(v::text)::uuid END
  FROM generate_series(0, 1049999) i, LATERAL (SELECT i / 1000 - 49 AS n, i % 1000 + 1 AS v) point;
  INSERT INTO transport
  SELECT md5(n::text)::uuid, n, n, CASE WHEN n % 100 = 0 THEN 'IN_TRANSIT' ELSE 'COMPLETED' END,
    timestamptz '2026-01-01' + n * interval '1 minute'
  FROM generate_series(1, 100000) n;
  ANALYZE`;

const database = await createTestDatabase();
const db = new DataSource({ type: 'postgres', url: database.url, entities: [Position, Transport] });

/** Explains the last statement that `work` sends, and keeps nothing that it writes. */
async function explain(statement: string, work: (tx: EntityManager) => Promise<unknown>) {
  const runner = db.createQueryRunner();
  const undone = async <T>(step: () => Promise<T>) => {
    await runner.query('BEGIN');
    return step().finally(() => runner.query('ROLLBACK'));
  };
  const sent: { query: string; parameters?: any }[] = [];
  db.subscribers.splice(0, 1, { beforeQuery: (event) => void sent.push(event) });
  await undone(() => work(runner.manager));
  const { query, parameters } = sent.at(-2)!;

  const plans = [];
  for (let run = 0; run < RUNS; run++) {
    const sql = `EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) ${query}`;
    plans.push((await undone(() => runner.query(sql, parameters)))[0]['QUERY PLAN'][0]);
  }
  await runner.release();
  const median = plans.toSorted((a, b) => a['Execution Time'] - b['Execution Time'])[RUNS >> 1];
  const reads = JSON.stringify(median).match(/(?<="Index Name":")\w+|Seq Scan/g);
  const rows = median.Plan['Actual Rows'];
  return { statement, reads: [...new Set(reads)].join(', '), rows, ms: median['Execution Time'] };
}

try {
  await db.initialize();
  const runner = db.createQueryRunner();
  for (const Tables of [...telemetryTables, ...transportsTables]) await new Tables().up(runner);
  await runner.query(`ALTER TABLE position SET (autovacuum_enabled = false); ${FILL}`);
  await runner.release();

  const ids: string[] = (await db.query('SELECT transport_id FROM assignment LIMIT 100')).map(
    (row: any) => row.transport_id,
  );
  const forAll = (load: (id: string) => Promise<unknown>) => Promise.all(ids.map(load));
  const count = (tx: EntityManager) => forAll((id) => positionCounts.load(tx, id));
  const column = (value: (index: number) => unknown) =>
    Array.from({ length: 500 }, (_, index) => value(index));
  const points = [
    column((v) => `v${v + 1}`),
    column(() => 59),
    column(() => 24),
    column(() => '2026-06-01'),
  ];
  const after = Buffer.from(JSON.stringify(['2026-02-01', ids[0]])).toString('base64url');
  const page = (where: object) => (tx: EntityManager) =>
    paginate(
      tx,
      Transport,
      { first: 100, after },
      { where, orderBy: ['createdAt', 'id'], direction: 'DESC' },
    );
  const telemetry = new TelemetryService(db, undefined as never);

  const rows = [
    await explain('lastPosition', (tx) => forAll((id) => lastPositions.load(tx, id))),
    await explain('positions', (tx) => forAll((id) => lastPositions.load(tx, id, { last: 100 }))),
    await explain('positionCount', count),
    await explain('storing 500 points', (tx) => tx.query(STORE_POINTS, points)),
    await explain('waiting points', (tx) => tx.query(MATCH_AGAIN, [ids[0]])),
    await explain('pruning', (tx) => telemetry.pruneUnmatched(tx, new Date())),
    await explain('a page', page({})),
    await explain('a page by status', page({ status: TransportStatus.IN_TRANSIT })),
  ];
  await db.query('VACUUM position');
  console.table([...rows, await explain('positionCount after vacuum', count)]);
} finally {
  await db.destroy();
  await database.drop();
}
