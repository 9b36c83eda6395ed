// A job that kills its process every time ends as failed after a few crashes. Other jobs do not.
import { execa } from 'execa';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { bundle } from '../../support/bundle.js';
import { groupRef } from '../../../libs/platform/src/jobs/job.js';
import { groups, hang, on, record, startService, stepJob, testDatabase } from './support.js';

let directory: string;

beforeAll(async () => {
  directory = await mkdtemp(join(tmpdir(), 'waybill-fatal-'));
  const source = (name: string) => join(import.meta.dirname, `${name}-service.ts`);
  await bundle({ fatal: source('fatal'), careless: source('careless') }, directory);
  return () => rm(directory, { recursive: true });
});

test('a promise left behind that rejects ends the process, and the log names its job', async () => {
  const db = await testDatabase();
  const options = { env: { DATABASE_URL: db.url }, reject: false, all: true, timeout: 100_000 };

  const { exitCode, all } = await execa(
    process.execPath,
    [join(directory, 'careless.js')],
    options,
  );

  expect(exitCode).toBe(1);
  expect(JSON.parse(/^\{.*"fatal".*$/m.exec(all)?.[0] ?? '{}')).toMatchObject({
    message: 'The handler of "step" left behind a promise that rejected: Too late',
    jobId: expect.any(String),
    group: 'careless',
  });
});

test('the fatal job blocks its group after five crashes, and its neighbours finish', async () => {
  const db = await testDatabase();
  for (const step of [{ key: 'fatal', n: 0 }, ...groups('neighbour', 5)]) {
    await db.sql(
      `INSERT INTO waybill.job (id, origin, queue, group_key, type, payload)
       VALUES (gen_random_uuid(), $1, 'default', $2, 'step', $3)`,
      [groupRef('default', step.key).origin, step.key, JSON.stringify(step)],
    );
  }
  const settled = async () => (await db.failing()).length > 0 && (await db.count('applied')) === 5;

  let crashes = 0;
  while (crashes < 8) {
    const child = execa('node', [join(directory, 'fatal.js')], {
      env: { DATABASE_URL: db.url },
      reject: false,
    });
    onTestFinished(async () => {
      child.kill('SIGKILL');
      await child;
    });
    let ended;
    void child.then((result) => (ended = result));
    await expect.poll(async () => ended ?? (await settled())).toBeTruthy();
    if (!ended) break;
    expect(ended.signal, ended.stderr).toBe('SIGKILL');
    crashes++;
    // In place of waiting for the dead instance's leases to run out.
    await db.sql('UPDATE waybill.instance SET expires_at = now()');
  }

  expect(crashes).toBe(5);
  const error =
    'The process died, or lost its leases to a blocked event loop, 2 times with only this job running';
  expect(await db.failing()).toEqual([{ key: 'fatal', attempts: 1, error, blocked: true }]);
}, 240_000);

/** An instance that counts starts, as after a crash. */
async function startOnProbation(handler) {
  const Step = stepJob({ attempts: 1, timeout: '1h' });
  const { db, enqueue, origins } = await startService([on(Step, handler)]);
  await expect.poll(origins).toHaveLength(100);
  // A job that has one unfinished start is watched, whatever its lease says.
  await db.sql('ALTER TABLE waybill.job ALTER starts SET DEFAULT 1');
  return { db, enqueue: () => enqueue(Step, { key: 'a', n: 0 }) };
}

test('outages that keep the outcome from being stored are not counted as crashes', async () => {
  let calls = 0;
  const { db, enqueue } = await startOnProbation((step, job) =>
    ++calls < 5 ? Promise.reject(new Error('Postgres is down')) : record(step, job),
  );
  await db.sql(`
    CREATE FUNCTION outage() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'down'; END $$;
    CREATE TRIGGER outage BEFORE UPDATE ON waybill.job FOR EACH ROW
      WHEN (new.starts < old.starts) EXECUTE FUNCTION outage()`);

  await enqueue();

  await expect.poll(() => db.applied('a')).toEqual([0]);
});

test('a lost lease is not counted as a crash', async () => {
  const { db, enqueue } = await startOnProbation(hang);
  const starts = () => db.sql('SELECT starts FROM waybill.job');
  await enqueue();
  await expect.poll(starts).toEqual([{ starts: 2 }]);

  await db.sql(`INSERT INTO waybill.instance VALUES ('other', 'infinity', '{}')`);
  await db.sql(`UPDATE waybill.lease SET owner = 'other', epoch = DEFAULT`);

  await expect.poll(starts).toEqual([{ starts: 1 }]);
});
