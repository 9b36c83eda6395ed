import { expect, test } from 'vitest';
import { chunkBy } from './chunk.js';

test('chunks keep order and fill up to the limit, and a heavier item stands alone', () => {
  expect(chunkBy([4, 6, 1, 30, 2, 2], 10, (n) => n)).toEqual([[4, 6], [1], [30], [2, 2]]);
  expect(chunkBy([], 10, () => 1)).toEqual([]);
});
