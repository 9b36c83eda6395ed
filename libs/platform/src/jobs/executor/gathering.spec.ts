import { beforeEach, expect, it, vi } from 'vitest';
import { Handlers } from '../handlers.js';
import { resolvePolicy } from '../policy.js';
import { Groups } from './groups.js';
import { Lanes } from './lanes.js';

let now: number;
beforeEach(() => {
  now = 1000;
  vi.spyOn(performance, 'now').mockImplementation(() => now);
});

/** A lane that has just read the group `first`, which is still in memory. */
function busyLane(gatherMs?: number) {
  const handlers = new Handlers();
  handlers.add({ type: 'send', gatherMs, policy: resolvePolicy('send', {}, true) });
  const lanes = new Lanes(handlers, () => {});
  const lease = {};
  const groups = new Groups(lanes, { get: () => lease, isTaken: () => false }, () => {});
  const hint = (group: string, patienceMs?: number) =>
    groups.hint({ origin: 0, queue: 'q', group, type: 'send', patienceMs });
  const lane = lanes.of('send');
  hint('first', 100);
  expect(lane.millisUntilRead()).toBe(0);
  const [first] = groups.admit(lane, lane.takeWanted(), { of: () => 0 });
  return { lane, hint, leave: (more = false) => groups.fill(first, [], more) };
}

it.each([
  [[undefined], 10],
  [[3], 10],
  [[-500], 10],
  [[80], 80],
  [[80, 40, 100], 40],
  [[80, undefined, 100], 10],
])('hints with a patience of %j are read %i ms after the last read', (patiences, millis) => {
  const wanted = busyLane(10);
  patiences.forEach((it, at) => wanted.hint(`group ${at}`, it));
  expect(wanted.lane.millisUntilRead()).toBe(millis);

  const held = busyLane(10);
  for (const it of patiences) held.hint('first', it);
  held.leave();
  expect(held.lane.millisUntilRead()).toBe(millis);
});

it('a patient hint after a quiet spell is read at once', () => {
  const { lane, hint } = busyLane(10);
  now += 100;
  hint('second', 100);
  expect(lane.millisUntilRead()).toBe(0);
});

it('a full read waits for nothing', () => {
  const { lane, hint } = busyLane(10);
  for (let n = 0; n < 500; n++) hint(`group ${n}`, 100);
  expect(lane.millisUntilRead()).toBe(0);
});

it('a group whose read stopped short has no patience', () => {
  const { lane, hint, leave } = busyLane(10);
  hint('first', 100);
  leave(true);
  expect(lane.millisUntilRead()).toBe(10);
});

it('a type that does not gather never waits', () => {
  const { lane, hint } = busyLane();
  hint('second', 100);
  expect(lane.millisUntilRead()).toBe(0);
});
