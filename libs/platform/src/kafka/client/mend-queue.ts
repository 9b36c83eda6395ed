import type RequestQueue from 'kafkajs/src/network/requestQueue/index.js';

/** The queues whose requests have a timer. */
const timed = new WeakSet<RequestQueue>();

/**
 * Mends the request queue of one connection of kafkajs 2.2.4, which is why that version is pinned.
 * The class is left alone, since the app may use kafkajs too.
 */
export function mendQueue(queue: RequestQueue): void {
  const { scheduleCheckPendingRequests: schedule, sendSocketRequest: send } = queue;

  // Left alone, every connection re-arms a 1 ms timer for ever, with nothing to check.
  queue.scheduleCheckPendingRequests = function (): void {
    if (this.pending.length > 0) schedule.call(this);
  };

  // And it wakes ten times a second to look for requests that have timed out.
  queue.scheduleRequestTimeoutCheck = (): void => undefined;
  queue.sendSocketRequest = function (request): void {
    send.call(this, request);
    if (!this.enforceRequestTimeout || timed.has(this)) return;
    timed.add(this);
    setTimeout(timeOutRequests, this.requestTimeout, this).unref();
  };
}

/** No request's timeout is shorter than its queue's, so one that is sent later needs no earlier timer. */
function timeOutRequests(queue: RequestQueue): void {
  let nextMs = queue.requestTimeout;
  for (const request of queue.inflight.values()) {
    const leftMs = request.sentAt + request.requestTimeout - Date.now();
    if (leftMs > 0) nextMs = Math.min(nextMs, leftMs);
    else request.timeoutRequest();
  }
  if (queue.inflight.size > 0) setTimeout(timeOutRequests, nextMs, queue).unref();
  else timed.delete(queue);
}
