// A reconsume with keys or headers handles those messages again, and no others.
import { defineTopic } from '@app/platform/topic';
import { expect, test } from 'vitest';
import { groupRef } from '../../../libs/platform/src/jobs/job.js';
import { sendRaw } from '../../../libs/platform/src/kafka/client/send-raw.js';
import { unique } from '../../support/service.js';
import { reconsume, recorder, startReady, Step, testService } from './support.js';

test('any of the keys, and for each header any of its values', async () => {
  const topic = defineTopic(unique('steps'), {
    schema: Step,
    key: (step) => step.key,
    partitions: 1,
    keys: 'long',
  });
  const { controller, seen } = recorder(topic);
  const instance = await startReady(
    await testService({ controllers: [controller], publishes: [topic] }),
  );
  const long = (n: number) => Buffer.from([0, 0, 0, 0, 0, 0, 0, n]);
  const binary = Buffer.from([0xff]);
  const sent = [
    { key: long(7), headers: { tenant: 'a', region: 'eu' } },
    { key: long(8), headers: { Tenant: 'b', region: 'eu' } },
    { key: long(7), headers: { tenant: 'b', region: 'us' } },
    { key: binary },
    { key: null, headers: { tenant: 'c' } },
  ];
  await sendRaw(
    process.env,
    topic.name,
    sent.map((it, n) => ({ ...it, value: JSON.stringify({ key: 'k', n }) })),
  );
  const run = (request: object) => reconsume(instance, { topic: topic.name, from: 0, ...request });
  await expect.poll(() => run({ dryRun: true })).toMatchObject({ total: 5 });
  await expect.poll(() => seen).toHaveLength(5);
  seen.length = 0;

  const header = (name: string, ...values: string[]) => values.map((value) => ({ name, value }));
  const counted = { total: 5, read: 5, jobs: 0, done: true };
  expect(await run({ keys: ['7'], dryRun: true })).toEqual({ ...counted, matched: 2 });
  expect(await run({ keys: ['9'] })).toEqual({ ...counted, matched: 0 });
  expect(await run({ keys: ['7'], missingOnly: true })).toEqual({ ...counted, matched: 2 });
  for (const empty of [{ keys: [] }, { headers: [] }, { key: '7' }]) {
    expect(await run(empty)).toMatchObject({ statusCode: 400 });
  }

  for (const [filter, expected] of [
    [{ keys: ['8', groupRef('default', binary).group] }, [1, 3]],
    [{ headers: header('TENANT', 'b', 'c') }, [1, 2, 4]],
    [{ headers: [...header('tenant', 'a', 'b'), ...header('region', 'eu')] }, [0, 1]],
    [{ keys: ['7'], headers: header('tenant', 'b') }, [2]],
  ] as const) {
    const { length } = expected;
    expect(await run(filter)).toEqual({ ...counted, matched: length, jobs: length });
    await expect.poll(() => seen.map(({ n }) => n).sort((a, b) => a - b)).toEqual(expected);
    seen.length = 0;
  }
});
