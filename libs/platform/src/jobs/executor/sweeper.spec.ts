import { expect, it, onTestFinished, vi } from 'vitest';
import * as scanning from '../sql/scan-heads.js';
import { Sweeper } from './sweeper.js';

it.each([
  ['one pass that a stall held up does not put the next one off', [10, 6000], 5000],
  ['passes that are all slow are far apart', [1000, 1000], 30_000],
])('%s', async (_, durations, rest) => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  const starts: number[] = [];
  vi.spyOn(scanning, 'scanHeads').mockImplementation(async () => {
    const duration = durations[starts.push(performance.now()) - 1] ?? 0;
    await new Promise((resolve) => setTimeout(resolve, duration));
    return [];
  });
  const { loop } = new Sweeper(undefined, { lanes: { all: [] } }, () => []);
  onTestFinished(() => void vi.useRealTimers());

  loop.start();
  await vi.advanceTimersByTimeAsync(300_000);

  expect(starts[2] - starts[1] - durations[1]).toBe(rest);
});
