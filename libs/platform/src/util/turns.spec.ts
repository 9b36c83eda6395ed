import { expect, it } from 'vitest';
import { Turns } from './turns.js';

const filled = (...items: string[]) => {
  const turns = new Turns<string>();
  for (const item of items) turns.push(item[0], item);
  return turns;
};
const all = (turns: Turns<string>) => Array.from({ length: turns.size }, () => turns.take());

it('goes round its keys, and keeps the order within each', () => {
  expect(all(filled('a1', 'a2', 'a3', 'b1', 'c1', 'c2')).join()).toBe('a1,b1,c1,a2,c2,a3');
});

it('passes over a key that was emptied out of turn', () => {
  const turns = filled('a1', 'b1', 'b2', 'c1');

  expect([turns.takeNewestOf('b'), turns.takeOf('b'), turns.takeOf('b')]).toEqual([
    'b2',
    'b1',
    undefined,
  ]);
  expect(all(turns)).toEqual(['a1', 'c1']);
});
