// `concurrency` bounds a type's calls in one instance, and a limit the pace of its types in the service.
import { defineLimit } from '@app/platform/jobs';
import { expect, test } from 'vitest';
import { Health } from '../../../libs/platform/src/observability/health.js';
import {
  ALL,
  gate,
  groups,
  on,
  onBatch,
  startService,
  stepJob,
  steps,
  testDatabase,
} from './support.js';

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

/** The most of `times` that lie within any stretch of `millis`. */
const busiest = (times: number[], millis: number) =>
  Math.max(...times.map((from) => times.filter((it) => it >= from && it < from + millis).length));

// A slow machine can only lower a rate, so this bound holds on any.
test('types and instances share one limit, and no stretch of its period exceeds it', async () => {
  const limit = defineLimit('api', { jobs: 40, per: '500ms' });
  const [Single, Batched] = [stepJob({ limit }, 'single'), stepJob({ limit }, 'batched')];
  const Free = stepJob({}, 'free');
  const starts: { at: number; by: string }[] = [];
  const counting = (by: string) => (payload) => {
    const list = [payload].flat();
    starts.push(...list.map(() => ({ at: performance.now(), by })));
    // The halves of a failed batch count too.
    if (list.length > 1) throw new Error('Too many');
  };
  const db = await testDatabase();
  const start = (name: string, origins: number[]) =>
    db.start({
      origins,
      controllers: [
        on(Single, counting(`${name} single`)),
        onBatch(Batched, counting(`${name} batched`)),
        on(Free),
      ],
    });
  const [first, second] = [await start('a', ALL.slice(0, 50)), await start('b', ALL.slice(50))];
  await expect.poll(() => [first, second].map((it) => it.origins().length)).toEqual([50, 50]);

  await first.enqueue(Single, groups('single', 1000));
  await first.enqueue(Batched, groups('batched', 1000));
  await first.enqueue(Free, { key: 'free', n: 0 });

  await expect.poll(() => starts.length).toBeGreaterThan(160);
  await expect.poll(() => new Set(starts.map((it) => it.by)).size).toBe(4);
  const times = starts.map((it) => it.at);
  expect(busiest(times, 500)).toBeLessThanOrEqual(40);
  await expect.poll(() => db.applied('free')).toEqual([0]);
});

test('a higher priority goes first, but overtakes nothing in its group', async () => {
  const limit = defineLimit('api', { jobs: 50, per: '1s' });
  const [Low, High] = [stepJob({ limit }, 'low'), stepJob({ limit, priority: 1 }, 'high')];
  const order: string[] = [];
  const { db, enqueue } = await startService([
    on(Low, ({ key }) => void order.push(`low ${key}`)),
    on(High, ({ key }) => void order.push(`high ${key}`)),
  ]);

  await enqueue(Low, groups('bulk', 40));
  await enqueue(Low, { key: 'both', n: 0 });
  await enqueue(High, [...groups('urgent', 20), { key: 'both', n: 1 }]);

  await db.drained();
  const urgent = order.flatMap((it, at) => (it.startsWith('high urgent') ? at : []));
  expect(urgent.at(-1) - urgent[0]).toBe(19);
  expect(order.filter((it) => it.endsWith('both'))).toEqual(['low both', 'high both']);
});

test('a limit outlasts a restart, and health says that work waits for it', async () => {
  const Step = stepJob({ rateLimit: { jobs: 1, per: '1h' } });
  const { db, enqueue, stop } = await startService([on(Step)]);
  await enqueue(Step, steps('key', 2));
  await db.drained(1);
  await stop();

  const { app } = await db.start({ controllers: [on(Step)] });

  await expect
    .poll(() => app.get(Health).report())
    .toMatchObject({
      status: 'degraded',
      checks: { jobs: expect.stringMatching(/"step" has waited \d+ s for its rate limit of 1 in/) },
    });
  expect(await db.applied('key')).toEqual([0]);
});

test('two rates for one limit are refused at boot', async () => {
  const step = (type: string, jobs: number) =>
    on(stepJob({ limit: defineLimit('api', { jobs, per: '1s' }) }, type));

  await expect(startService([step('one', 1), step('two', 2)])).rejects.toThrow(
    '"one" and "two" give the limit "api" different rates',
  );
});
