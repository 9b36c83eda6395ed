// A job that kills its process every time ends as failed after a few crashes. Other jobs do not.
import { execa } from 'execa';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { bundle } from '../../support/bundle.js';
import { groupRef } from '../../../libs/platform/src/jobs/job.js';
import { migrate } from '../../../libs/platform/src/database/migrate.js';
import { groups, testDatabase } from './support.js';

test('the fatal job blocks its group after five crashes, and its neighbours finish', async () => {
  const directory = await mkdtemp(join(tmpdir(), 'waybill-fatal-'));
  onTestFinished(() => rm(directory, { recursive: true }));
  await bundle({ fatal: join(import.meta.dirname, 'fatal-service.ts') }, directory);
  const db = await testDatabase();
  await migrate(db.url, []);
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
    onTestFinished(async () => void (child.kill('SIGKILL'), await child));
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
  const error = 'The process died 2 times with only this job running';
  expect(await db.failing()).toEqual([{ key: 'fatal', attempts: 1, error, blocked: true }]);
}, 240_000);
