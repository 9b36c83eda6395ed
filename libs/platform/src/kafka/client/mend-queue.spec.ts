import RequestQueue from 'kafkajs/src/network/requestQueue/index.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { mendQueue } from './mend-queue.js';

test('a connection sets a timer only while requests are pending', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const queue = Object.assign(Object.create(RequestQueue.prototype), {
    pending: [],
    throttledUntil: -1,
  });
  mendQueue(queue);

  queue.scheduleCheckPendingRequests();
  expect(vi.getTimerCount()).toBe(0);

  queue.pending.push({});
  queue.scheduleCheckPendingRequests();
  expect(vi.getTimerCount()).toBe(1);
});

test('a request times out on time, and a connection with none sets no timer for that', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const queue = new RequestQueue({ requestTimeout: 1000, enforceRequestTimeout: true });
  mendQueue(queue);
  const timedOut = [];
  const send = (correlationId: number, requestTimeout?: number) => {
    const entry = { correlationId, resolve() {}, reject: () => timedOut.push(correlationId) };
    queue.push({ entry, requestTimeout, expectResponse: true, sendRequest() {} });
  };
  const after = (millis: number) => vi.advanceTimersByTime(millis) && timedOut;

  queue.scheduleRequestTimeoutCheck();
  expect(vi.getTimerCount()).toBe(0);

  send(1);
  send(2, 5000);
  queue.fulfillRequest({ correlationId: 1 });
  expect(after(1500)).toEqual([]);
  send(3);
  expect(after(999)).toEqual([]);
  expect(after(1)).toEqual([3]);
  expect(after(2500)).toEqual([3, 2]);
  expect(vi.getTimerCount()).toBe(0);
  send(4);
  expect(after(1000)).toEqual([3, 2, 4]);
});
