import { expect, test } from 'vitest';
import { chainOf } from './chain.js';

const entry = (id: string, cause?: string, more = {}) =>
  ({ id, cause, at: id, type: 'work', group: 'a', ...more }) as never;
const shape = (id: string, entries: never[]) =>
  chainOf(id, entries)?.links.map(({ entry, parent }) => [entry.id, parent]);

test("it has a job's causes and all of its effects, and none of its siblings", () => {
  const entries = ['a', 'ba', 'cb', 'da', 'eb', 'fc'].map(([id, cause]) => entry(id, cause));

  expect(shape('b', entries)).toEqual([
    ['a', undefined],
    ['b', 0],
    ['c', 1],
    ['f', 2],
    ['e', 1],
  ]);
});

test('it ends at causes that run in a circle, and at a job of another key that stands for a batch', () => {
  expect(shape('a', [entry('a', 'b'), entry('b', 'a')])).toHaveLength(2);
  const batch = [entry('a'), entry('b', 'a'), entry('c', 'b', { among: 9, group: 'other' })];
  expect(shape('c', batch)).toEqual([
    ['b', undefined],
    ['c', 0],
  ]);
});
