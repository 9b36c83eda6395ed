import { expect, onTestFinished, test, vi } from 'vitest';
import { Budget, type Turn } from './budget.js';

test('turns go in order, and a holder that is silent for too long lets the next one in', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const next = new Budget(1);
  const budget = new Budget(2, { ms: 100, next });
  const turns: Turn[] = [];
  for (let n = 0; n < 8; n++) void budget.take().then((turn) => (turns[n] = turn));
  const givenAfter = async (millis: number): Promise<number> => {
    await vi.advanceTimersByTimeAsync(millis);
    return turns.length;
  };

  expect([await givenAfter(60), budget.share]).toEqual([2, 1 / 4]);
  turns[0]?.renew();
  expect(await givenAfter(60)).toBe(3);
  // It had stood aside already.
  turns[1]?.end();
  expect(await givenAfter(0)).toBe(3);
  turns[0]?.end();
  expect([await givenAfter(0), budget.share]).toEqual([4, 1 / 3]);

  const held = await next.take();
  expect(await givenAfter(1000)).toBe(4);
  held.end();
  expect(await givenAfter(100)).toBe(6);
});
