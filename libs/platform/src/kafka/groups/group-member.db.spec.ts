import { randomUUID } from 'node:crypto';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Metrics } from '../../observability/metrics.js';
import { Environment } from '../../settings/environment.js';
import { Coordinator } from '../client/coordinator.js';
import { withAdmin } from '../client/index.js';
import { KafkaSettings } from '../kafka-settings.js';
import { GroupMember } from './group-member.js';

test('a member that lost its coordinator does not wait for its own former session to end', async () => {
  const settings = new KafkaSettings(
    new Environment({
      KAFKA_BROKERS: process.env.KAFKA_BROKERS,
      KAFKA_HEARTBEAT_INTERVAL: '100ms',
      // Longer than the test may take.
      KAFKA_SESSION_TIMEOUT: '10m',
      KAFKA_MAX_POLL_INTERVAL: '10m',
    }),
  );
  const name = randomUUID();
  await withAdmin(settings, (it) => it.create([{ name, partitions: 2, replicas: 1, config: {} }]));
  const identity = { name: 'test', id: 'test', instanceId: 'one' };
  const member = new GroupMember({ topic: { name }, settings, identity, metrics: new Metrics() });
  onTestFinished(() => member.stop());
  member.start();
  await expect.poll(() => member.problem()).toBeUndefined();

  const ask = vi.spyOn(Coordinator.prototype, 'ask').mockRejectedValue(new Error('out of reach'));
  await expect.poll(() => member.problem()).toBe('out of reach');
  ask.mockRestore();

  await expect.poll(() => member.problem()).toBeUndefined();
  expect(member.assigned()).toEqual(new Set([0, 1]));
});
