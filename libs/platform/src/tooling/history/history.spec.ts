import { expect, test } from 'vitest';
import { joinPages } from './index.js';

const entry = (id: string, at: string, more = {}) => ({
  id,
  at,
  type: id.startsWith('sent') ? 'publish:orders' : 'work',
  outcome: 'done',
  group: 'a',
  ...more,
});
const join = (...pages: object[]) =>
  joinPages(pages.map((page, n) => [`s${n}`, { reads: {}, ...page }]) as never);
const idsOf = ({ entries }) => entries.map(({ id }) => id);

test('a message comes before its consumer, and in its own order, though its entry was written later', () => {
  const sender = { entries: [entry('sent 1', '5'), entry('sent 2', '6')] };
  const reader = { entries: [entry('read', '4', { arrived: '3', cause: 'sent 2' })] };

  expect(idsOf(join(reader, sender))).toEqual(['sent 1', 'sent 2', 'read']);
});

test('a page has no gap where one service has more entries than another', () => {
  const busy = { entries: [entry('c', '5'), entry('e', '7')], older: '5' };
  const quiet = {
    entries: [entry('waits', '1', { isStored: true }), entry('b', '2'), entry('d', '6')],
  };

  expect(join(busy, quiet).older).toBe('5');
  expect(idsOf(join(busy, quiet))).toEqual(['waits', 'c', 'd', 'e']);
});
