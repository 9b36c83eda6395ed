// A job chooses its isolation level. A conflict uses no attempt, and the fence holds at every level.
import { expect, test, vi } from 'vitest';
import { Executor } from '../../../libs/platform/src/jobs/executor/executor.js';
import { apply, gate, groups, on, onBatch, range, startService, stepJob } from './support.js';

const ONCE = { attempts: 1, whenExhausted: 'skip' } as const;
const Step = stepJob(ONCE);
const Batched = stepJob(ONCE, 'batched');
const CONFLICT = `DO $$ BEGIN RAISE 'In conflict' USING ERRCODE = '40001'; END $$`;

test('serializable jobs that read what the others write all succeed on their first attempt', async () => {
  const bothRead = gate();
  let reads = 0;
  const handler = on(Step, (_, job) =>
    job.transaction('SERIALIZABLE', async (tx) => {
      const [{ n }] = await tx.query<[{ n: number }]>('SELECT count(*)::int AS n FROM applied');
      if (++reads === 2) bothRead.open();
      await bothRead.opened;
      await apply(tx, { key: 'ticket', n });
    }),
  );
  const { db, enqueue } = await startService([handler]);

  await enqueue(Step, groups('key', 10));

  await db.drained();
  expect(await db.applied('ticket')).toEqual(range(10));
  expect(reads).toBeGreaterThan(10);
});

test('the loser of a deadlock runs again, and a batch in conflict runs again whole', async () => {
  const bothLocked = gate();
  const calls = [];
  const locker = on(Step, (step, job) =>
    job.transaction(async (tx) => {
      await tx.query(`SET LOCAL deadlock_timeout = 20; SELECT pg_advisory_xact_lock(${step.n})`);
      if (calls.push(step.key) === 2) bothLocked.open();
      await bothLocked.opened;
      await tx.query(`SELECT pg_advisory_xact_lock(${1 - step.n})`);
    }),
  );
  const batches = [];
  const batcher = onBatch(Batched, (steps, batch) =>
    batch.transaction('REPEATABLE READ', async (tx) => {
      const [{ transaction_isolation: level }] = await tx.query('SHOW transaction_isolation');
      if (batches.push([level, steps.length]) < 3) await tx.query(CONFLICT);
    }),
  );
  const { db, enqueue } = await startService([locker, batcher]);

  await enqueue(
    Step,
    range(2).map((n) => ({ key: `key${n}`, n })),
  );
  await enqueue(
    Batched,
    range(4).map((n) => ({ key: 'batch', n })),
  );

  await db.drained();
  expect(await db.dead()).toEqual([]);
  expect(calls.length).toBeGreaterThan(2);
  expect(batches).toEqual(Array(3).fill(['repeatable read', 4]));
});

test('a conflict that outlasts 20 reruns uses an attempt', async () => {
  let calls = 0;
  const handler = on(Step, (_, job) => (calls++, job.transaction((tx) => tx.query(CONFLICT))));
  const { db, enqueue } = await startService([handler]);
  // The shortest waits that the jitter allows.
  vi.spyOn(Math, 'random').mockReturnValue(0);

  await enqueue(Step, { key: 'a', n: 0 });

  await expect.poll(db.dead).toMatchObject([{ attempts: 1, error: 'In conflict' }]);
  expect(calls).toBe(21);
});

test.for([1, 2])(
  'above READ COMMITTED, a batch of %i may outlast a renewal but not a takeover',
  async (batch) => {
    const Batch = stepJob({ ...ONCE, batch });
    const levels = ['REPEATABLE READ', 'SERIALIZABLE'];
    let resume = gate();
    let running = 0;
    const outcomes = [];
    const handler = onBatch(Batch, (all, job) =>
      job
        .transaction(all[0].key, async (tx) => {
          await apply(tx, all);
          running++;
          await resume.opened;
        })
        .catch((error) => (outcomes.push(error.message), Promise.reject(error))),
    );
    const env = { JOB_LEASE_TIMEOUT: '10m', DATABASE_IDLE_TRANSACTION_TIMEOUT: '10m' };
    const { db, app, enqueue, origins } = await startService([handler], { env });
    await expect.poll(() => origins().length).toBe(100);
    // From here on the test writes the leases, and the instance does not learn of it.
    await app.get(Executor)['parts'].leases.loop.stop();
    const start = async (n: number) => {
      [resume, running] = [gate(), 0];
      await enqueue(
        Batch,
        levels.flatMap((key) => Array(batch).fill({ key, n })),
      );
      await expect.poll(() => running).toBe(2);
    };

    const [{ soon }] =
      await db.sql(`UPDATE waybill.instance SET expires_at = now() + interval '1.5s'
    RETURNING expires_at::text AS soon`);
    await start(0);
    await db.sql(`UPDATE waybill.instance SET expires_at = 'infinity'`);
    await db.sql('SELECT pg_sleep_until($1)', [soon]);
    resume.open();
    await db.drained();
    expect(outcomes).toEqual([]);

    await start(1);
    await db.sql(`INSERT INTO waybill.instance VALUES ('other', 'infinity', '{}');
    UPDATE waybill.lease SET owner = 'other', epoch = DEFAULT`);
    resume.open();
    await expect.poll(() => outcomes.filter((it) => /another instance/.test(it))[1]).toBeDefined();
    for (const key of levels) expect(await db.applied(key)).toEqual(Array(batch).fill(0));
    expect(await db.dead()).toEqual([]);
  },
);
