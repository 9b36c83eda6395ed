import { expect, test } from 'vitest';
import { z } from 'zod';
import { defineExternalTopic, defineTopic } from './define-topic.js';

const schema = z.object({ id: z.string() });

test.each<[any, string]>([
  [{ retention: '7' }, '"7" is not a duration'],
  [{ retention: '0s' }, 'needs a retention above zero'],
  [{ id: 'id' }, 'must be { header } or { field }'],
  [{ id: { field: [] } }, 'must be { header } or { field }'],
  [{ id: { header: 'a', field: 'b' } }, 'must be { header } or { field }'],
])('a contract with %o is refused', (options, problem) => {
  expect(() => defineTopic('a', { schema, key: () => 'k', ...options })).toThrow(problem);
});

test("an external topic's layout is its owner's, and only publishing needs a key", () => {
  expect(() => defineExternalTopic('a', { schema, partitions: 3 } as any)).toThrow(
    'its owner decides "partitions"',
  );
  expect(() => defineExternalTopic('a', { schema }).key({ id: '1' })).toThrow(
    'give its contract a "key" function',
  );
});
