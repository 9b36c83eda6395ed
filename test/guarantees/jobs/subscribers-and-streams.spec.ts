// Once in the database: what TypeORM runs on the side of a job's transaction joins it too.
import { expect, test } from 'vitest';
import { Applied } from './applied.entity.js';
import { apply, gate, groups, on, range, startService, stepJob } from './support.js';

const Step = stepJob();

async function start(work) {
  const handler = on(Step, (_, job) => job.transaction((tx) => work(tx, job.attempt)));
  const service = await startService([handler], { entities: [Applied] });
  async function run() {
    await service.enqueue(Step, { key: 'a', n: 0 });
    await service.db.drained();
  }
  return { ...service, run, rows: service.dataSource.getRepository(Applied) };
}

test("a hook's repository writes once, although the first commit fails", async () => {
  const { db, dataSource, rows, run } = await start(async (tx, attempt) => {
    await tx.transaction(() => Promise.resolve());
    if (attempt === 1) await tx.query('INSERT INTO once VALUES (1), (1)');
  });
  await db.sql('CREATE TABLE once (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)');
  const note = (key) => () => rows.insert({ key, n: 0 });
  dataSource.subscribers.push({
    afterTransactionStart: note('start'),
    beforeTransactionCommit: note('commit'),
  });

  await run();

  // For the enqueue, for the job and for its nested transaction.
  expect([await db.applied('start'), await db.applied('commit')]).toEqual([
    [0, 0, 0],
    [0, 0, 0],
  ]);
});

test('a hook after the commit may wait for a write that was started inside', async () => {
  const committed = gate();
  const { db, dataSource, rows, run } = await start(async (tx) => {
    tx.queryRunner.data.late = committed.opened.then(() => rows.insert({ key: 'late', n: 0 }));
  });
  const ended = gate();
  dataSource.subscribers.push({
    async afterTransactionCommit({ queryRunner: { data } }) {
      if (!data.late) return;
      committed.open();
      await data.late.finally(ended.open);
    },
  });

  await run();
  await ended.opened;

  expect(await db.applied('late')).toEqual([0]);
});

test('each of several saves shows its subscribers its own data', async () => {
  const seen = [];
  const { dataSource, rows, run } = await start(async (tx) => {
    await Promise.all([1, 2].map((n) => rows.save({ key: 'a', n }, { data: { n } })));
    seen.push(tx.queryRunner.data.n);
  });
  dataSource.subscribers.push({
    afterInsert: ({ entity, queryRunner }) => void seen.push([entity.n, queryRunner.data.n]),
  });

  await run();

  expect(seen).toEqual([[1, 1], [2, 2], undefined]);
});

test('a stream sees what the job has written, lets it write on, and may be given up', async () => {
  const { db, rows, run } = await start(async (tx) => {
    await rows.insert(range(250).map((n) => ({ key: 'source', n })));
    const source = rows.createQueryBuilder().select('n').where({ key: 'source' }).orderBy('n');
    for await (const { n } of await source.stream()) await apply(tx, { key: 'copy', n });
    (await source.stream()).destroy();
  });

  await run();

  expect(await db.applied('copy')).toEqual(range(250));
});

/** A query that stays open after its first row, as those of pg-cursor and pg-query-stream do. */
function openCursor(client) {
  return new Promise<() => void>((opened) => {
    const ignore = () => {};
    client.query({
      submit(connection) {
        connection.parse({ text: 'SELECT generate_series(1, 10)' });
        connection.bind({});
        connection.execute({ rows: 1 });
        connection.flush();
      },
      handlePortalSuspended: (connection) => opened(() => connection.sync()),
      handleDataRow: ignore,
      handleError: ignore,
      handleReadyForQuery: ignore,
    });
  });
}

test('handlers that stream rows on all the common connections can still write for each row', async () => {
  const Stream = stepJob({ timeout: '10m' });
  const full = gate();
  let open = 0;
  const { db, dataSource, enqueue } = await startService([
    on(Stream, async (step) => {
      const runner = dataSource.createQueryRunner();
      const close = await openCursor(await runner.connect());
      if (++open === 12) full.open();
      await full.opened;
      await apply(dataSource, step).finally(close);
      await runner.release();
    }),
  ]);

  await enqueue(Stream, groups('key', 15));

  await expect.poll(() => db.count('applied')).toBe(15);
});
