// Nothing lost: a dead letter stays until an operator ends it, or the user has set a retention.
import { expect, onTestFinished, test } from 'vitest';
import { createService } from '../../support/service.js';
import { countRows, metric } from '../kafka/support.js';
import { logged } from './support.js';

test('only a retention that the user has set deletes dead letters, and it says so', async () => {
  const service = await createService({});
  onTestFinished(service.close, 60_000);
  const first = await service.start();
  await first.dataSource.query(`
    CREATE TEMP TABLE aged AS
      SELECT n, now() - interval '1 hour' * CASE n WHEN 1 THEN 23 WHEN 2 THEN 71 WHEN 3 THEN 73 ELSE 90000 END AS at
      FROM generate_series(1, 6000) AS n;
    INSERT INTO waybill.dead_job (id, died_at, origin, queue, group_key, type, error)
      SELECT gen_random_uuid(), at, 0, 'default', n, 'step', 'down' FROM aged`);

  // An instance does each of its chores as it starts, and waits for them when it stops.
  const unset = await service.start();
  await expect.poll(() => metric(unset, 'waybill_jobs_dead')).toBe(6000);
  await unset.stop();
  expect(await countRows(first, 'dead_job')).toBe(6000);

  const warnings = logged('warn');
  const set = await service.start({ DEAD_LETTER_RETENTION: '3d' });
  const { dataSource } = set;

  await expect
    .poll(() => dataSource.query('SELECT group_key FROM waybill.dead_job ORDER BY 1 LIMIT 5'))
    .toEqual([{ group_key: '1' }, { group_key: '2' }]);
  await expect.poll(() => metric(set, 'waybill_dead_letters_expired_total')).toBe(5998);
  expect(warnings()).toContain('Deleted dead letters that were past DEAD_LETTER_RETENTION');
});
