// `concurrency` bounds a type's calls in one instance, and `rateLimit` its pace in the service.
import { expect, test } from 'vitest';
import { ALL, gate, groups, on, onBatch, startService, stepJob, testDatabase } from './support.js';

test('as many calls run at once as the policy allows, and no more', async () => {
  const Step = stepJob({ concurrency: 3 });
  const full = gate();
  let [running, most] = [0, 0];
  const { db, enqueue } = await startService([
    on(Step, async (step, job) => {
      most = Math.max(most, ++running);
      if (running === 3) full.open();
      await full.opened;
      await job.transaction(async () => {});
      running--;
    }),
  ]);

  await enqueue(Step, groups('key', 30));

  await db.drained();
  expect(most).toBe(3);
});

// A slow machine can only lower a rate, so these bounds hold on any.
test.for([
  ['one payload', on],
  ['a batch', onBatch],
] as const)('two instances share one rate limit, for a handler of %s', async ([, handle]) => {
  const [Limited, Free] = [stepJob({ rateLimit: { jobs: 40, per: '1s' } }), stepJob({}, 'free')];
  const starts = [];
  const count = (payload) => void starts.push(...[payload].flat().map(() => performance.now()));
  const db = await testDatabase();
  const controllers = [handle(Limited, count), on(Free)];
  const first = await db.start({ controllers, origins: ALL.slice(0, 50) });
  const second = await db.start({ controllers, origins: ALL.slice(50) });
  await expect.poll(() => [first, second].map((it) => it.origins().length)).toEqual([50, 50]);

  await first.enqueue(Limited, groups('key', 2000));
  await first.enqueue(Free, { key: 'free', n: 0 });

  await expect.poll(() => starts.length).toBeGreaterThan(60);
  // Less what the instances may have saved up, a tenth of a second's worth at a time.
  expect(starts[60] - starts[0]).toBeGreaterThan(((60 - 8) / 40) * 1000);
  await expect.poll(() => db.applied('free')).toEqual([0]);
});
