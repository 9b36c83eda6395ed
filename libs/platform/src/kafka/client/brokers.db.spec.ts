import RequestQueue from 'kafkajs/src/network/requestQueue/index.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Environment } from '../../settings/environment.js';
import { KafkaSettings } from '../kafka-settings.js';
import { ANSWER_MS, Brokers } from './brokers.js';
import { request } from './requests.js';

function brokersWithFakeTime(): Brokers {
  const { KAFKA_BROKERS } = process.env;
  const brokers = new Brokers(new KafkaSettings(new Environment({ KAFKA_BROKERS })), 'test');
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date', 'performance'] });
  onTestFinished(() => {
    brokers.close();
    vi.useRealTimers();
  });
  return brokers;
}

test('the wait that a quota imposes is kept, and does not count as a silent broker', async () => {
  const brokers = brokersWithFakeTime();
  const quotaMs = 2.5 * ANSWER_MS;
  // As kafkajs does when a reply names a throttle time.
  await brokers.askAny(async ({ connectionPool }) =>
    connectionPool.pool[0].requestQueue.maybeThrottle(quotaMs),
  );
  const settled = vi.fn();

  const reply = brokers.askAny(
    request('Metadata', { topics: ['none'], allowAutoTopicCreation: false }),
  );
  reply.then(settled, settled);

  await vi.advanceTimersByTimeAsync(quotaMs - 1);
  expect(settled).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(await reply).toHaveProperty('brokers');
});

test("an idle connection runs no timer, and the app's own kafkajs is left as it is", async () => {
  const methods = () => Object.getOwnPropertyDescriptors(RequestQueue.prototype);
  const stock = methods();
  const brokers = brokersWithFakeTime();

  const [{ requestQueue }] = await brokers.askAny(async (it) => it.connectionPool.pool);

  expect(requestQueue.throttleCheckTimeoutId).toBeNull();
  expect(requestQueue.requestTimeoutIntervalId).toBeUndefined();
  expect(methods()).toEqual(stock);
  expect(String(RequestQueue.prototype.scheduleRequestTimeoutCheck)).toContain('setInterval');
});

test('no broker is believed for ever, since one that is cut off keeps its old view', async () => {
  const brokers = brokersWithFakeTime();
  const ask = vi.spyOn(brokers, 'ask').mockResolvedValue({ brokers: ['a:1', 'b:1', 'c:1'] });
  const askedOver = async (seconds: number) => {
    ask.mockClear();
    for (let n = 0; n < seconds; n++) {
      await brokers.describe(['none']);
      vi.advanceTimersByTime(1000);
    }
    return [...new Set(ask.mock.calls.map(([address]) => address))];
  };

  expect(await askedOver(30)).toHaveLength(1);
  expect(await askedOver(240)).toEqual(expect.arrayContaining(['a:1', 'b:1', 'c:1']));
});
