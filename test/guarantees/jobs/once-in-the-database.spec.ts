// Once in the database: what a handler writes in its job's transaction happens exactly once.
// Anything else happens at least once, with a stable job id to deduplicate by.
import { expect, test } from 'vitest';
import {
  apply,
  gate,
  LONG_WAIT,
  on,
  onBatch,
  record,
  startService,
  stepJob,
  steps,
  testDatabase,
} from './support.js';

const Step = stepJob();
const Patient = stepJob(LONG_WAIT);
const step = { key: 'a', n: 0 };

test('a retry has the same id and the original payload, and only its writes stay', async () => {
  const calls = [];
  const { db, enqueue } = await startService([
    on(Step, (payload, job) =>
      job.transaction(async (tx) => {
        calls.push({ id: job.id, attempt: job.attempt, n: payload.n });
        await apply(tx, payload);
        payload.n++;
        if (job.attempt < 3) throw new Error('not yet');
      }),
    ),
  ]);

  const [id] = await enqueue(Step, step);

  await db.drained();
  expect(calls).toEqual([1, 2, 3].map((attempt) => ({ id, attempt, n: 0 })));
  expect(await db.applied('a')).toEqual([0]);
});

test('a handler that hides the failure of its transaction has not done its job', async () => {
  const handlers = {
    'swallows an SQL error': (job) =>
      job.transaction(async (tx) => {
        await apply(tx, step);
        await tx.query('SELECT 1 / 0').catch(() => {});
      }),
    'catches the rollback': (job) =>
      job.transaction(() => Promise.reject(new Error('rolled back'))).catch(() => {}),
    'forgets to await': (job) => void job.transaction((tx) => tx.query('SELECT 1 / 0')),
    'leaves a savepoint open': (job) =>
      job.transaction(async (tx) => {
        await apply(tx, step);
        await tx.queryRunner.startTransaction();
      }),
  };
  const { db, enqueue } = await startService([on(Patient, ({ key }, job) => handlers[key](job))]);

  await enqueue(
    Patient,
    Object.keys(handlers).map((key) => ({ key, n: 0 })),
  );

  await expect.poll(db.failing).toMatchObject([
    { key: 'catches the rollback', error: 'rolled back' },
    { key: 'forgets to await', error: 'division by zero' },
    { key: 'leaves a savepoint open', error: 'A nested transaction was left open' },
    { key: 'swallows an SQL error', error: expect.stringMatching(/^An SQL error was caught/) },
  ]);
  expect(await db.count('applied')).toBe(0);
});

test.for([
  ['COMMIT', (tx) => tx.query('COMMIT')],
  ['rollback', (tx) => tx.query(' rollback')],
  ['commitTransaction()', (tx) => tx.queryRunner.commitTransaction()],
  ['rollbackTransaction()', (tx) => tx.queryRunner.rollbackTransaction()],
] as const)('a handler cannot end its transaction by itself, with %s', async ([, end]) => {
  const handler = on(Patient, (_, job) =>
    job.transaction(async (tx) => {
      await tx.query('SAVEPOINT own');
      await tx.query('ROLLBACK TO SAVEPOINT own');
      await apply(tx, step);
      reached = true;
      await end(tx).catch(() => {});
    }),
  );
  let reached = false;
  const { db, enqueue } = await startService([handler]);

  await enqueue(Patient, step);

  await expect.poll(db.failing).toMatchObject([{ error: expect.stringContaining('cannot end') }]);
  expect([reached, await db.count('applied')]).toEqual([true, 0]);
});

test('a job ends at its commit: a second transaction is refused, and it does not run again', async () => {
  const errors = [];
  const { db, enqueue } = await startService([
    on(Step, async (payload, job) => {
      await record(payload, job);
      await record(payload, job).catch(
        (error) => (errors.push(error.message), Promise.reject(error)),
      );
    }),
  ]);

  await enqueue(Step, steps('a', 2));

  await expect.poll(() => errors).toEqual(Array(2).fill(expect.stringMatching(/one transaction/)));
  expect(await db.applied('a')).toEqual([0, 1]);
  expect(await db.count('waybill.job')).toBe(0);
});

test.for([
  ['a job', on],
  ['a batch', onBatch],
] as const)(
  '%s whose COMMIT loses its reply is not run again or dead-lettered',
  async ([, handle]) => {
    const Once = stepJob({ attempts: 1, whenExhausted: 'skip' });
    const db = await testDatabase();
    const via = await db.proxy();
    const dropped = via.dropReplyTo(
      (request) => request.includes('doomed') && request.includes('COMMIT'),
    );
    const calls = [];
    const handler = handle(Once, (payload, job) =>
      job.transaction(async (tx) => {
        const isFirst = calls.length === 0;
        calls.push(...[payload].flat().map(({ n }) => n));
        await apply(tx, payload);
        if (!isFirst) return;
        // Marked, so that no other connection's COMMIT is taken for the one that it travels with.
        await jobs.enqueue(tx, Once, { key: 'a', n: 2, note: 'doomed' });
      }),
    );
    const { jobs, enqueue } = await db.start({ controllers: [handler], via });

    await enqueue(Once, steps('a', 2));

    await dropped;
    await expect.poll(() => db.applied('a')).toEqual([0, 1, 2]);
    expect(calls).toEqual([0, 1, 2]);
    expect(await db.dead()).toEqual([]);
  },
);

test('a handler that outlives its timeout cannot commit, before or within its transaction', async () => {
  const Brief = stepJob({ ...LONG_WAIT, timeout: '1s' });
  const late = gate();
  const outcomes = [];
  const handlers = {
    before: (job) => late.opened.then(() => record(step, job)),
    within: (job) => job.transaction((tx) => apply(tx, step).then(() => late.opened)),
  };
  const { db, enqueue, stop } = await startService([
    on(Brief, ({ key }, job) => handlers[key](job).catch((error) => outcomes.push(error.name))),
  ]);

  await enqueue(
    Brief,
    Object.keys(handlers).map((key) => ({ key, n: 0 })),
  );
  await expect.poll(db.failing).toMatchObject(Array(2).fill({ error: 'Timed out after 1s' }));
  late.open();

  await expect.poll(() => outcomes).toEqual(['JobTimeoutError', 'JobTimeoutError']);
  await stop();
  expect(await db.count('applied')).toBe(0);
  expect(await db.count('waybill.job')).toBe(2);
});

const TAKE = `INSERT INTO waybill.instance VALUES ('other', 'infinity', '{}');
  UPDATE waybill.lease SET owner = 'other', epoch = DEFAULT`;
const EXPIRE = `INSERT INTO waybill.instance VALUES ('gone', 'epoch', '{}');
  UPDATE waybill.lease SET owner = 'gone'`;

// One job and several are ended by different functions.
test.for([
  [1, 'was taken', TAKE],
  [2, 'was taken', TAKE],
  [1, 'ran out', EXPIRE],
  [2, 'ran out', EXPIRE],
])(
  'a batch of %i whose lease %s cannot commit, though its instance does not know yet',
  async ([jobs, , sql]) => {
    const db = await testDatabase();
    const [running, taken] = [gate(), gate()];
    const outcomes = [];
    const slow = onBatch(Step, (payload, job) =>
      job
        .transaction(async (tx) => {
          await apply(tx, payload);
          running.open();
          await taken.opened;
        })
        .then(
          () => outcomes.push('committed'),
          (error) => outcomes.push(error.message),
        ),
    );
    const { enqueue, dataSource } = await db.start({
      controllers: [slow],
      env: { JOB_LEASE_TIMEOUT: '10m', DATABASE_IDLE_TRANSACTION_TIMEOUT: '10m' },
    });
    await enqueue(Step, steps('a', jobs));
    await running.opened;

    await dataSource.transaction(async (tx) => {
      // The lock holds up renewals, so the instance cannot learn of its loss.
      await tx.query('SELECT FROM waybill.instance FOR UPDATE');
      await expect
        .poll(() =>
          db.count(`pg_stat_activity WHERE datname = current_database()
      AND application_name = 'waybill leases' AND wait_event_type = 'Lock'`),
        )
        .toBe(1);
      await db.sql(sql);
      taken.open();
      await expect.poll(() => outcomes[0]).toBeDefined();
      expect(outcomes[0]).toMatch(/passed to another instance/);
      expect(await db.count('applied')).toBe(0);
    });

    expect(await db.failing()).toEqual([]);
  },
);

test('a frozen instance loses its job to another, and commits nothing when it wakes', async () => {
  const db = await testDatabase();
  const via = await db.proxy();
  const [running, woken] = [gate(), gate()];
  let signal;
  const frozen = await db.start({
    via,
    controllers: [
      on(Step, (payload, job) =>
        job.transaction(async (tx) => {
          await apply(tx, { key: 'a', n: -1 });
          ({ signal } = job);
          running.open();
          await woken.opened;
        }),
      ),
    ],
  });
  await frozen.enqueue(Step, steps('a', 3));
  await running.opened;

  via.stall();
  frozen.assign([]);
  await db.start({ controllers: [on(Step)] });
  await db.drained();
  await expect.poll(() => signal.aborted).toBe(true);
  via.restore();
  woken.open();

  await frozen.stop();
  expect(await db.applied('a')).toEqual([0, 1, 2]);
});

test('a group that looks like SQL is only text to the statement that ends its job', async () => {
  const keys = ["'); DELETE FROM applied; --", "\\'", '$$ "{,}" $1', 'NULL'];
  const { db, enqueue } = await startService([onBatch(Step)]);

  await enqueue(
    Step,
    keys.map((key) => ({ key, n: 0 })),
  );

  await db.drained();
  expect(await Promise.all(keys.map(db.applied))).toEqual(keys.map(() => [0]));
});
