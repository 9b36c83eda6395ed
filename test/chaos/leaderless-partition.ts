import kafkajs, { type Admin } from 'kafkajs';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../support/until.js';
import { PARTITIONS } from './load.js';
import type { Random } from './random.js';
import type { System } from './system.js';

const PATIENCE_MS = 120_000;

/** Leaves a partition between two services with its leader as the only replica, and stops that. */
export async function loseLeader({ kafka, deployment }: System, random: Random) {
  const topic = random.pick(deployment.innerTopics);
  const partition = random.below(PARTITIONS);

  /** Repeats `step`, on a new connection each time, until it resolves to something true. */
  async function eventually<T>(what: string, step: (admin: Admin) => Promise<T>) {
    let result: T | undefined;
    const attempt = async () => {
      const brokers = kafka.brokers.filter(({ pid }) => pid).map(({ address }) => address);
      const logLevel = kafkajs.logLevel.NOTHING;
      const admin = new kafkajs.Kafka({ brokers, logLevel, retry: { retries: 0 } }).admin();
      result = await admin
        .connect()
        .then(() => step(admin))
        .catch(() => undefined);
      await admin.disconnect();
      return result;
    };
    if (!(await until(attempt, PATIENCE_MS, 500))) throw new Error(`Kafka did not ${what}`);
    return result!;
  }
  const describe = async (admin: Admin) => {
    const { topics } = await admin.fetchTopicMetadata({ topics: [topic] });
    return topics[0]!.partitions.find(({ partitionId }) => partitionId === partition)!;
  };
  const reassign = (replicas: number[]) =>
    eventually(`move the partition to ${replicas.join()}`, async (admin) => {
      const partitionAssignment = [{ partition, replicas }];
      await admin.alterPartitionReassignments({ topics: [{ topic, partitionAssignment }] });
      const now = await describe(admin);
      return now.replicas.length === replicas.length && now.isr.length === replicas.length;
    });

  const { leader, replicas } = await eventually('describe the partition', describe);
  await reassign([leader]);
  const broker = kafka.brokers[leader - 1]!;
  // Not killed: after a crash Kafka would wait for one of the replicas that were taken away.
  await broker.stop();
  // kafkajs tells of a partition with no leader by refusing to describe its topic.
  await eventually('notice the loss', (admin) =>
    describe(admin).then(
      () => false,
      (error) => /no leader/.test(`${error}`),
    ),
  );
  await sleep(3000);
  await broker.start();
  await reassign(replicas);
}
