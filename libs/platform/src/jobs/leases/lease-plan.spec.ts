import { expect, test } from 'vitest';
import { ADOPT_AFTER_MS, ADOPT_FROM_DEAD_AFTER_MS, planLeases } from './lease-plan.js';

const HELD = {
  origin: 7,
  epoch: '1',
  mine: false,
  freeForMs: null,
  released: true,
  wanted: false,
  probation: false,
};

test.for([
  ['takes a free origin that it is assigned', { freeForMs: 0 }, true, 'acquire'],
  ['waits for the owner of one that it is assigned', {}, true, 'nothing'],
  ['leaves a newly free origin for its assignee', { freeForMs: 0 }, false, 'nothing'],
  ['adopts one that nobody comes for', { freeForMs: ADOPT_AFTER_MS }, false, 'acquire'],
  [
    'adopts sooner from an owner who died',
    { freeForMs: ADOPT_FROM_DEAD_AFTER_MS, released: false },
    false,
    'acquire',
  ],
  ['does not adopt one that another wants', { freeForMs: 1e6, wanted: true }, false, 'nothing'],
  ['keeps one that nobody wants', { mine: true }, false, 'nothing'],
  ['gives up one that only another is assigned', { mine: true, wanted: true }, false, 'giveUp'],
  ['keeps one that both are assigned', { mine: true, wanted: true }, true, 'nothing'],
  [
    'revokes the group lease of an owner who is gone',
    { freeForMs: 0, groups: ['g'] },
    true,
    'revoke',
  ],
  ['waits for the group lease of a living one', { groups: ['g'] }, true, 'nothing'],
  ['keeps its own group lease', { mine: true, wanted: true, groups: ['g'] }, false, 'nothing'],
] as const)('an instance %s', ([, fields, assigned, action]) => {
  const lease = { ...HELD, ...fields };
  expect(planLeases([lease], new Set(assigned ? [7] : []))).toEqual({
    acquire: action === 'acquire' ? [lease] : [],
    giveUp: action === 'giveUp' ? [lease] : [],
    revoke: action === 'revoke' ? [lease] : [],
  });
});

test.for([true, false])(
  'after an outage of its own, it gives an owner longer to renew (assigned: %s)',
  (assigned) => {
    const lease = { ...HELD, freeForMs: 1e6, released: false };
    const taken = (inTouchMs) =>
      planLeases([lease], new Set(assigned ? [7] : []), inTouchMs).acquire;
    expect([taken(ADOPT_FROM_DEAD_AFTER_MS), taken(ADOPT_AFTER_MS)]).toEqual([[], [lease]]);
  },
);
