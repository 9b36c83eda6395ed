import { Logger } from '@nestjs/common';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Loop } from './loop.js';

Logger.overrideLogger(false);
beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const after = (ms: number, pause: number) => () =>
  new Promise<number>((resolve) => setTimeout(resolve, ms, pause));

test('a wake-up brings the next step forward, and never postpones it', async () => {
  const step = vi.fn(async () => 1000);
  const loop = new Loop('test', step);
  loop.start();
  await vi.advanceTimersByTimeAsync(10);
  loop.wake(5000);
  await vi.advanceTimersByTimeAsync(1000);
  expect(step).toHaveBeenCalledTimes(2);
  loop.wake(50);
  await vi.advanceTimersByTimeAsync(60);
  expect(step).toHaveBeenCalledTimes(3);
});

test('a wake-up during a step is neither lost nor overlaps it', async () => {
  const step = vi.fn(after(100, 60_000));
  const loop = new Loop('test', step);
  loop.start();
  await vi.advanceTimersByTimeAsync(10);
  loop.wake();
  await vi.advanceTimersByTimeAsync(50);
  expect(step).toHaveBeenCalledTimes(1);
  await vi.advanceTimersByTimeAsync(1000);
  expect(step).toHaveBeenCalledTimes(2);
});

test('a failed step is reported until one succeeds', async () => {
  const step = vi.fn(async () => 60_000).mockRejectedValueOnce(new Error('down'));
  const loop = new Loop('test', step);
  loop.start();
  await vi.advanceTimersByTimeAsync(10);
  expect(loop.problem).toBe('down');
  await vi.advanceTimersByTimeAsync(100);
  expect(loop.problem).toBeUndefined();
});

test('stop waits for the step, and none follows', async () => {
  const step = vi.fn(after(100, 0));
  const stopped = vi.fn();
  const loop = new Loop('test', step);
  loop.start();
  await vi.advanceTimersByTimeAsync(10);
  void loop.stop().then(stopped);
  await vi.advanceTimersByTimeAsync(50);
  expect(stopped).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1000);
  expect(stopped).toHaveBeenCalled();
  expect(step).toHaveBeenCalledTimes(1);
});
