// A service finds the cluster through any broker in KAFKA_BROKERS, whatever ails the others.
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../../libs/cli/src/stack/ports.js';
import { TcpProxy } from '../../support/tcp-proxy.js';
import { recorder, startReady, stepTopic, testService } from './support.js';

test('messages flow while the first broker listed is a proxy with nothing behind it', async () => {
  const dead = await TcpProxy.start(await freePort());
  onTestFinished(() => dead.close());
  const topic = stepTopic();
  const { controller, of } = recorder(topic);
  const service = await testService({ controllers: [controller], publishes: [topic] });

  const { dataSource, outbox } = await startReady(service, {
    KAFKA_BROKERS: `127.0.0.1:${dead.port},${process.env.KAFKA_BROKERS}`,
    KAFKA_REPLICATION_FACTOR: '1',
  });
  await dataSource.transaction((tx) => outbox.publish(tx, topic, { key: 'a', n: 1 }));
  await expect.poll(() => of('a')).toEqual([1]);
});
