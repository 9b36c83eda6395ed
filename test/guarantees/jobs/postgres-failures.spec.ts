// Nothing lost: when Postgres crashes or a notification goes missing, every job still finishes.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Notifications } from '../../../libs/platform/src/database/notifications.js';
import { groupRef } from '../../../libs/platform/src/jobs/job.js';
import { freePort } from '../../../libs/cli/src/stack/ports.js';
import { PostgresServer } from '../../../libs/cli/src/stack/postgres-server.js';
import { ALL, on, range, startService, stepJob, steps, emptyDatabase } from './support.js';

test('after a crash under load every job finishes unaided, and notifications resume', async () => {
  const directory = await mkdtemp(join(tmpdir(), 'waybill-postgres-'));
  const server = new PostgresServer({ directory, port: await freePort() });
  onTestFinished(() => server.kill().then(() => rm(directory, { recursive: true })), 60_000);
  await server.start();
  const Step = stepJob({ backoff: { initial: '100ms' } });
  const db = await emptyDatabase(server.address);
  const first = await db.start({ controllers: [on(Step)], origins: ALL.slice(0, 50) });
  const second = await db.start({ controllers: [on(Step)], origins: ALL.slice(50) });
  const heard = [];
  second.app.get(Notifications).listen('news', { onMessage: (text) => heard.push(text) });
  const keys = range(20).map((index) => `key${index}`);

  await first.enqueue(
    Step,
    keys.flatMap((key) => steps(key, 40)),
  );
  await expect.poll(() => db.count('applied'), { interval: 5 }).toBeGreaterThan(20);
  await server.kill();
  await server.start();

  await db.drained();
  for (const key of keys) expect(await db.applied(key)).toEqual(range(40));
  await expect.poll(() => db.sql(`NOTIFY news, 'back'`).then(() => heard)).toContain('back');
});

test('a job that no hint names is found by the sweep', async () => {
  const Step = stepJob();
  const { db, enqueue } = await startService([on(Step)], { sweep: true });
  await enqueue(Step, { key: 'a', n: 0 });
  await db.drained();

  // As if the instance that enqueued it had died right after its commit.
  await db.sql(
    `INSERT INTO waybill.job (id, origin, queue, group_key, type, payload)
     VALUES (gen_random_uuid(), $1, 'default', 'b', 'step', '{"key":"b","n":1}')`,
    [groupRef('default', 'b').origin],
  );

  await expect.poll(() => db.applied('b')).toEqual([1]);
});
