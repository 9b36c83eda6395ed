// With one broker of three down, the console says what is held up, and does not say that Kafka is down.
import { expect, onTestFinished, test } from 'vitest';
import type { KafkaCluster } from '../../../libs/cli/src/stack/kafka-cluster.js';
import { partitionOf } from '../../../libs/platform/src/util/partition.js';
import { buildGateway } from '../../ops/workspace.js';
import { openBrowser } from '../../support/browser.js';
import { TcpProxy } from '../../support/tcp-proxy.js';
import { range, recorder, testService } from './support.js';

/** Partition 0 of `topic`'s three has no leader. */
export function testConsole(getCluster: () => KafkaCluster, topic) {
  test('the console names the partition that has no leader, and its figures stay current', async () => {
    const [up, down] = getCluster().brokers.map(({ address }) => address);
    const way = await TcpProxy.start(Number(up.split(':')[1]));
    onTestFinished(() => way.close());
    const service = await testService({
      controllers: [recorder(topic).controller],
      publishes: [topic],
      env: { KAFKA_BROKERS: `${down},127.0.0.1:${way.port}` },
    });
    const [instance, startGateway, { page, problems, close }] = await Promise.all([
      service.start(),
      buildGateway(),
      openBrowser(),
    ]);
    onTestFinished(close);
    const gateway = await startGateway({ desk: await instance.app.getUrl() });
    onTestFinished(gateway.stop);
    const key = range(30)
      .map((n) => `k${n}`)
      .find((it) => partitionOf(it, 3) === 0);
    await instance.dataSource.transaction((tx) =>
      instance.outbox.publish(tx, topic, { key, n: 1 }),
    );

    await expect
      .poll(() => instance.dataSource.query('SELECT error FROM waybill.job'))
      .toEqual([{ error: expect.stringContaining('no leader') }]);
    // From here on no listed address answers, as when the one broker that a service was given dies.
    way.cut();

    await page.goto(`${gateway.url}/console`);
    const text = async () => (await page.innerText('body')).replaceAll(/\s+/g, ' ');
    await expect
      .poll(text)
      .toMatch(/Degraded .*has no leader for partition 0.* Kafka lag 0 Jobs waiting 1 /);
    expect(await text()).not.toMatch(/is down\.|\d s old|ncomplete/);

    await page.getByRole('link', { name: 'Failures' }).click();
    await page.getByRole('button', { name: /^1 job Cannot publish/ }).click();
    await page.getByRole('link', { name: key, exact: true }).waitFor();
    expect(problems).toEqual([]);
  });
}
