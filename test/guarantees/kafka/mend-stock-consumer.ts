// The library does not use kafkajs's consumer, but these tests read topics with it.
import Runner from 'kafkajs/src/consumer/runner.js';
import RequestQueue from 'kafkajs/src/network/requestQueue/index.js';
import { mendQueue } from '../../../libs/platform/src/kafka/client/mend-queue.js';

// Or each of its idle connections would run a 1 ms timer.
mendQueue(RequestQueue.prototype);

// A consumer that is stopped while the list of brokers changes starts new fetchers, which get an
// empty answer at once, for ever. The event loop never turns again, so no timeout ends the test.
// oxlint-disable-next-line typescript/unbound-method -- it is called with its `this` below
const { fetch } = Runner.prototype;
Runner.prototype.fetch = function (nodeId) {
  if (!this.running) void this.fetchManager.stop();
  return fetch.call(this, nodeId);
};
