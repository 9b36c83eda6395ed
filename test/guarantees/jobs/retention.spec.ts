// Dead letters are kept for their stated time, and then pruned.
import { expect, onTestFinished, test } from 'vitest';
import { createService } from '../../support/service.js';

test('what is past its retention is pruned, a page at a time, and the rest stays', async () => {
  const service = await createService({
    env: { DEAD_LETTER_RETENTION: '3d' },
  });
  onTestFinished(service.close, 60_000);
  const first = await service.start();
  await first.dataSource.query(`
    CREATE TEMP TABLE aged AS
      SELECT n, now() - interval '1 hour' * CASE n WHEN 1 THEN 23 WHEN 2 THEN 71 ELSE 73 END AS at
      FROM generate_series(1, 6000) AS n;
    INSERT INTO waybill.dead_job (id, died_at, origin, queue, group_key, type, error)
      SELECT gen_random_uuid(), at, 0, 'default', n, 'step', 'down' FROM aged`);

  // An instance prunes as it starts, and each minute from then on.
  const { dataSource } = await service.start();

  await expect
    .poll(() => dataSource.query('SELECT group_key FROM waybill.dead_job ORDER BY 1 LIMIT 5'))
    .toEqual([{ group_key: '1' }, { group_key: '2' }]);
});
