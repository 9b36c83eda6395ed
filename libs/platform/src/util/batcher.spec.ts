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

test('a full batch goes beside the write under way, and `written` waits for both', async () => {
  const writes: { items: number[]; end: () => void }[] = [];
  const batcher = new Batcher(
    (items: number[]) => new Promise<void>((end) => writes.push({ items, end })),
    2,
  );

  for (const item of [1, 2, 3, 4]) void batcher.add(item);
  await expect.poll(() => writes).toMatchObject([{ items: [1, 2] }, { items: [3, 4] }]);

  let written = false;
  void batcher.written().then(() => (written = true));
  writes[1].end();
  await new Promise(setImmediate);
  expect(written).toBe(false);
  writes[0].end();
  await expect.poll(() => written).toBe(true);
});
