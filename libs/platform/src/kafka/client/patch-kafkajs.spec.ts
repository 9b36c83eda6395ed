import RequestQueue from 'kafkajs/src/network/requestQueue/index.js';
import metadataResponse from 'kafkajs/src/protocol/requests/metadata/v6/response.js';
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

test('metadata lists a partition that has no leader, and still fails for an unknown topic', async () => {
  patchKafkajs();
  const partitionMetadata = [{ partitionErrorCode: 5, partitionId: 0, leader: -1 }];
  const leaderless = { topicMetadata: [{ topicErrorCode: 0, partitionMetadata }] };
  const unknown = { topicMetadata: [{ topicErrorCode: 3, partitionMetadata: [] }] };

  expect(await metadataResponse.parse(leaderless)).toEqual(leaderless);
  await expect(metadataResponse.parse(unknown)).rejects.toMatchObject({
    type: 'UNKNOWN_TOPIC_OR_PARTITION',
  });
});
