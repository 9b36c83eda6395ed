// While a snapshot is open, Postgres keeps the rows of finished jobs. A group's reads begin past them.
import { expect, onTestFinished, test, vi } from 'vitest';
import pg from 'pg';
import { LibraryPool } from '../../../libs/platform/src/database/library-pool.js';
import { groupRef } from '../../../libs/platform/src/jobs/job.js';
import { onBatch, range, startService, stepJob } from './support.js';

const Step = stepJob();

async function openTransaction(db, ...statements: string[]) {
  const client = new pg.Client(db.url).on('error', () => {});
  await client.connect();
  onTestFinished(() => client.end());
  for (const statement of statements) await client.query(statement);
  return client;
}

async function startHotKey() {
  const instance = await startService([
    onBatch(Step, (all) => void order.push(...all.map((it) => it.n))),
  ]);
  const order: number[] = [];
  const run = vi.spyOn(instance.app.get(LibraryPool), 'run');
  const calls = (name: string) => run.mock.calls.filter(([it]) => it.name === name);
  /** Runs jobs on the key until the instance has looked at the open transactions so many times. */
  const work = async (looks: number) => {
    for (
      const until = calls('read writers').length + looks;
      calls('read writers').length < until;
    ) {
      const sent = order.length + 1000;
      const steps = range(1000).map((n) => ({ key: 'hot', n: order.length + n }));
      await instance.enqueue(Step, steps);
      await expect.poll(() => order.length).toBe(sent);
    }
  };
  return { ...instance, order, calls, work };
}

test('a read of a busy key does not step over the jobs that it has finished', async () => {
  const { db, enqueue, order, calls, work } = await startHotKey();
  await openTransaction(db, 'BEGIN ISOLATION LEVEL REPEATABLE READ', 'SELECT txid_current()');
  while (order.length < 10_000) await work(1);
  await work(2);
  for (const n of [-1, -2]) {
    await enqueue(Step, { key: 'hot', n });
    await db.drained();
  }

  const [{ text }, values] = calls('read groups').at(-1);
  const explaining = await openTransaction(
    db,
    'SET enable_seqscan = off; SET enable_bitmapscan = off',
  );
  const { rows } = await explaining.query(
    `EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ${text}`,
    values,
  );
  const { Plan } = rows[0]['QUERY PLAN'][0];
  // From the group's start, it takes more than 200.
  expect(Plan['Shared Hit Blocks'] + Plan['Shared Read Blocks']).toBeLessThan(80);
});

test('a job whose transaction commits late still runs before those that follow that commit', async () => {
  const { db, enqueue, order, work } = await startHotKey();
  await work(1);
  const late = await openTransaction(
    db,
    'BEGIN',
    `INSERT INTO waybill.job (id, origin, queue, group_key, type, payload) VALUES (gen_random_uuid(),
      ${groupRef('default', 'hot').origin}, 'default', 'hot', 'step', '{"key":"hot","n":-1}')`,
  );
  await work(4);

  await late.query('COMMIT');
  await enqueue(Step, { key: 'hot', n: -2 });

  await expect.poll(() => order.at(-1)).toBe(-2);
  expect(order.at(-2)).toBe(-1);
});
