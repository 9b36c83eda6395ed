// The library's statements travel with the handler's, so a job's commit costs no request of its own.
import { randomUUID } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { connectionOf } from '../../../libs/platform/src/database/internals/connection.js';
import { insertJobs } from '../../../libs/platform/src/jobs/sql/insert-jobs.js';
import { apply, on, stepJob, testDatabase } from './support.js';

const Later = stepJob({}, 'later');
const step = { key: 'a', n: 0 };

test.for([
  ['nothing', 1, {}, async () => {}],
  ['one write', 2, {}, (tx) => apply(tx, step)],
  ['one write that may share', 2, { commit: 'shared' }, (tx) => apply(tx, step)],
  ['a query with no values', 3, {}, (tx) => tx.query('SELECT 1')],
  [
    'a write and two jobs',
    2,
    {},
    async (tx, jobs) => {
      await apply(tx, step);
      await jobs.enqueue(tx, Later, step);
      await jobs.enqueue(tx, Later, step, { delay: '1h' });
    },
  ],
  ['a timer', 3, {}, (tx, jobs) => jobs.enqueue(tx, Later, step, { delay: '1h', key: 'a' })],
  ['a nested write', 5, {}, (tx) => tx.transaction((inner) => apply(inner, step))],
  [
    'a write that is undone',
    2,
    {},
    (tx) => apply(tx, step).then(() => Promise.reject(new Error())),
  ],
] as const)('a transaction with %s takes %i requests', async ([, requests, policy, work]) => {
  const Step = stepJob({ attempts: 1, ...policy });
  const counts = { writes: 0, replies: 0 };
  let counted;
  const handler = on(Step, async (_, job) => {
    await job
      .transaction(async (tx) => {
        const { connection } = await tx.queryRunner.connect();
        const send = connection.stream._writeGeneric.bind(connection.stream);
        vi.spyOn(connection.stream, '_writeGeneric').mockImplementation((...args) => {
          counts.writes++;
          send(...args);
        });
        connection.prependListener('readyForQuery', () => counts.replies++);
        await work(tx, service.jobs);
      })
      .finally(() => (counted = { ...counts }));
  });
  const db = await testDatabase();
  // In another zone than the process's, a query's values are rewritten on their way.
  await db.sql(
    `ALTER DATABASE "${new URL(db.url).pathname.slice(1)}" SET timezone = 'Asia/Kathmandu'`,
  );
  const service = await db.start({ controllers: [handler, on(Later, () => {})] });

  await service.enqueue(Step, step);

  await expect.poll(() => counted).toBeDefined();
  expect(counted).toEqual({ writes: requests, replies: requests });
});

const LEAST = { origin: 0, queue: 'q', group: 'g', type: 't', payload: '0', meta: null };
const MOST = { meta: '{"é":"\\\\"}', timer: 'k', waited: 'kept', tenant: 'NULL', among: 2 };

test.for([
  ['the least', LEAST],
  ['empty texts', { ...LEAST, correlation: '', tenant: '' }],
  [
    'everything',
    { ...LEAST, ...MOST, cause: randomUUID(), correlation: 'c', message: 'm', unrecorded: true },
  ],
])('a job with %s is stored alone as it is among others', async ([, fields]) => {
  const { dataSource } = await (await testDatabase()).start({ controllers: [] });
  const job = { ...fields, id: randomUUID(), delayMs: 0 };
  const runner = dataSource.createQueryRunner();
  await runner.startTransaction();
  for (const jobs of [[job], [job, job]]) insertJobs(await connectionOf(runner), jobs);

  const rows = await runner.query(
    "SELECT to_jsonb(job) - 'seq' - 'created_at' AS it FROM waybill.job ORDER BY seq",
  );
  await runner.rollbackTransaction();
  await runner.release();

  expect(rows).toEqual([rows[2], rows[2], rows[2]]);
});
