import RequestQueue from 'kafkajs/src/network/requestQueue/index.js';

let patched = false;

/** Mends kafkajs 2.2.4, which is why that version is pinned. */
export function patchKafkajs(): void {
  if (patched) return;
  patched = true;

  // Left alone, every connection re-arms a 1 ms timer for ever, with nothing to check.
  const schedule = RequestQueue.prototype.scheduleCheckPendingRequests;
  RequestQueue.prototype.scheduleCheckPendingRequests = function (): void {
    if (this.pending.length > 0) schedule.call(this);
  };
}
