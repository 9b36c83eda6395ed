import RequestQueue from 'kafkajs/src/network/requestQueue/index.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { patchKafkajs } from './patch-kafkajs.js';

test('a connection sets a timer only while requests are pending', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  patchKafkajs();
  const queue = Object.assign(Object.create(RequestQueue.prototype), {
    pending: [],
    throttledUntil: -1,
  });

  queue.scheduleCheckPendingRequests();
  expect(vi.getTimerCount()).toBe(0);

  queue.pending.push({});
  queue.scheduleCheckPendingRequests();
  expect(vi.getTimerCount()).toBe(1);
});
