// Ordered: jobs of one queue and group run one at a time and commit in order, through retries,
// restarts and rebalances.
import { expect, test } from 'vitest';
import {
  ALL,
  gate,
  LONG_WAIT,
  on,
  onBatch,
  operator,
  range,
  record,
  startService,
  stepJob,
  steps,
  testDatabase,
} from './support.js';

const Step = stepJob();

test('50 jobs of one transaction run in call order, one at a time, whatever their type', async () => {
  const Other = stepJob({}, 'other');
  const events = [];
  const handler = async (step, job) => {
    events.push(`start ${step.n}`);
    await record(step, job);
    events.push(`end ${step.n}`);
  };
  const { db, dataSource, jobs } = await startService([on(Step, handler), on(Other, handler)]);

  await dataSource.transaction(async (tx) => {
    for (const step of steps('a', 50)) await jobs.enqueue(tx, step.n % 3 ? Step : Other, step);
  });

  await expect.poll(() => events).toEqual(range(50).flatMap((n) => [`start ${n}`, `end ${n}`]));
  expect(await db.applied('a')).toEqual(range(50));
});

test('while A1 waits for a retry, B1 runs and A2 does not', async () => {
  const Patient = stepJob(LONG_WAIT);
  let broken = true;
  const instance = await startService([
    on(Patient, (step, job) => {
      if (broken && step.key === 'a' && step.n === 0) throw new Error('down');
      return record(step, job);
    }),
  ]);
  const { db, enqueue } = instance;

  await enqueue(Patient, steps('a', 2));
  await expect.poll(db.failing).toMatchObject([{ key: 'a', attempts: 1, blocked: false }]);
  await enqueue(Patient, [{ key: 'a', n: 2 }, ...steps('b', 3)]);
  await expect.poll(() => db.applied('b')).toEqual([0, 1, 2]);
  expect(await db.applied('a')).toEqual([]);

  broken = false;
  await operator(instance).retry({ error: 'down' }, 'test');
  await expect.poll(() => db.applied('a')).toEqual([0, 1, 2]);
});

test('transactions that take the same lock are ordered by commit, not by call', async () => {
  const db = await testDatabase();
  const { dataSource, jobs } = await db.start({ controllers: [on(Step)] });
  const [enqueued, overtaken] = [gate(), gate()];
  const lock = (tx) => tx.query('SELECT pg_advisory_xact_lock(1)');
  // Not due yet, so that both jobs are in the table before either runs.
  await db.sql(`ALTER TABLE waybill.job ALTER run_at SET DEFAULT 'infinity'`);

  const slow = dataSource.transaction(async (tx) => {
    await jobs.enqueue(tx, Step, { key: 'a', n: 1 });
    enqueued.open();
    await overtaken.opened;
    await lock(tx);
  });
  await enqueued.opened;
  await dataSource.transaction(async (tx) => {
    await lock(tx);
    await jobs.enqueue(tx, Step, { key: 'a', n: 0 });
    overtaken.open();
  });
  await slow;
  await db.sql(`UPDATE waybill.job SET run_at = now(), error = 'held'`);

  await expect.poll(() => db.applied('a')).toEqual([0, 1]);
});

test('a job that commits after a later one has run still runs', async () => {
  const { db, dataSource, jobs, enqueue } = await startService([on(Step)]);
  const [inserted, overtaken] = [gate(), gate()];
  const runner = dataSource.createQueryRunner();
  const query = runner.query.bind(runner);
  runner.query = async (text, ...rest) => {
    if (text === 'COMMIT') {
      // The insert travels with the next query, which would otherwise be the COMMIT.
      await query('SELECT 1');
      await (inserted.open(), overtaken.opened);
    }
    return query(text, ...rest);
  };

  const late = runner.manager.transaction((tx) => jobs.enqueue(tx, Step, { key: 'a', n: 1 }));
  await inserted.opened;
  await enqueue(Step, { key: 'a', n: 2 });
  await expect.poll(() => db.applied('a')).toEqual([2]);
  overtaken.open();
  await late.finally(() => runner.release());

  await expect.poll(() => db.applied('a')).toEqual([2, 1]);
});

test('order holds while jobs fail, origins change hands and instances restart', async () => {
  const Batched = stepJob({ batch: 7 }, 'batched');
  const flaky = (payload, job) => {
    const attempts = (job.jobs ?? [job]).map(({ attempt }) => attempt);
    if ([payload].flat().some(({ n }, at) => n % 10 === 3 && attempts[at] === 1)) throw new Error();
    return record(payload, job);
  };
  const controllers = [on(Step, flaky), onBatch(Batched, flaky)];
  const db = await testDatabase();
  const keys = range(10).map((index) => `key${index}`);
  let owner = await db.start({ controllers });

  for (const round of range(4)) {
    const next = await db.start({ controllers, origins: [] });
    const batch = keys.flatMap((key) => range(15).map((n) => ({ key, n: round * 15 + n })));
    await next.enqueue(round % 2 ? Batched : Step, batch);
    await expect.poll(() => db.count('applied')).toBeGreaterThan(round * 150);
    next.assign(ALL);
    if (round < 2) owner.assign([]);
    else await owner.stop();
    await expect.poll(next.origins).toHaveLength(100);
    owner = next;
  }

  await db.drained();
  for (const key of keys) expect(await db.applied(key)).toEqual(range(60));
});

test('keys too long for an index, and payloads too large to read ahead, keep their order', async () => {
  const notes = [];
  const { db, enqueue } = await startService([
    on(Step, (step, job) => (notes.push(step.note.length), record(step, job))),
  ]);
  const key = range(2000).join();
  const sizes = [1, 900_000, 1, 3000, 1];

  await enqueue(
    Step,
    sizes.map((size, n) => ({ key, n, note: 'x'.repeat(size) })),
  );

  await expect.poll(() => db.applied(key)).toEqual(range(5));
  expect(notes).toEqual(sizes);
});
