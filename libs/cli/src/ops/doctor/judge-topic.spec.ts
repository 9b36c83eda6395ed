import { expect, test } from 'vitest';
import { layoutOf } from '@app/platform/tooling/kafka';
import { judgeTopic } from './judge-topic.js';

const sound = {
  name: 'a',
  partitions: 100,
  replicas: 3,
  minInSync: 2,
  underReplicated: 0,
  config: {},
};

test.each([
  [3, {}, 'ok', '100 partitions, 3 replicas'],
  [3, { name: 'b' }, 'warning', 'missing'],
  [3, { partitions: 12 }, 'failed', '12 partitions, but its contract says 100'],
  [
    3,
    { config: { 'cleanup.policy': 'delete' } },
    'failed',
    'delete, but its contract says compact',
  ],
  [3, { underReplicated: 4 }, 'failed', 'behind in 4 partitions'],
  [3, { minInSync: 1 }, 'failed', 'can lose messages'],
  [3, { replicas: 2 }, 'failed', 'can lose messages'],
  [1, { replicas: 1, minInSync: 1 }, 'warning', 'development only'],
])('on %i brokers, %o is %s', (brokers, change, status, detail) => {
  const cluster = { brokers, topics: [{ ...sound, ...change }] };
  expect(
    judgeTopic(layoutOf({}, { name: 'a', partitions: 100, compact: true }), cluster),
  ).toMatchObject({
    status,
    detail: expect.stringContaining(detail),
  });
});

test('an external topic has no prefix, and only has to exist', () => {
  const layout = layoutOf({ KAFKA_PREFIX: 'x.' }, { name: 'a', unsized: true, external: true });
  const theirs = { ...sound, partitions: 12, replicas: 1 };
  expect(judgeTopic(layout, { brokers: 3, topics: [theirs] }).status).toBe('ok');
  expect(judgeTopic(layout, { brokers: 3, topics: [] }).detail).toContain('check its name');
});
