import { expect, test } from 'vitest';
import { Batcher } from './batcher.js';

test('items gather while a write is under way, and a failed write fails only its own', async () => {
  const writes: number[][] = [];
  let failFirst: (error: Error) => void;
  const batcher = new Batcher((items: number[]) =>
    writes.push(items) === 1
      ? new Promise<number>((_, reject) => (failFirst = reject))
      : Promise.resolve(items.length),
  );

  const first = [batcher.add(1), batcher.add(2)];
  await expect.poll(() => writes).toEqual([[1, 2]]);
  const second = [batcher.add(3)];
  await new Promise(setImmediate);
  second.push(batcher.add(4), batcher.add(5));
  failFirst(new Error('down'));

  await expect(Promise.any(first)).rejects.toThrow();
  expect(await Promise.all(second)).toEqual([3, 3, 3]);
  expect(writes).toEqual([
    [1, 2],
    [3, 4, 5],
  ]);
});
