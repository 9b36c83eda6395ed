import type { Admin } from 'kafkajs';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from './kafka-admin.js';
import { PARTITIONS } from './load.js';
import type { Random } from './random.js';
import type { System } from './system.js';

/** Leaves a partition between two services with its leader as the only replica, and stops that. */
export async function loseLeader({ kafka, deployment }: System, random: Random) {
  const topic = random.pick(deployment.innerTopics);
  const partition = random.below(PARTITIONS);

  const describe = async (admin: Admin) => {
    const { topics } = await admin.fetchTopicMetadata({ topics: [topic] });
    return topics[0]!.partitions.find(({ partitionId }) => partitionId === partition)!;
  };
  const reassign = (replicas: number[]) =>
    eventually(kafka, `move the partition to ${replicas.join()}`, async (admin) => {
      const partitionAssignment = [{ partition, replicas }];
      await admin.alterPartitionReassignments({ topics: [{ topic, partitionAssignment }] });
      const now = await describe(admin);
      return now.replicas.length === replicas.length && now.isr.length === replicas.length;
    });

  const { leader, replicas } = await eventually(kafka, 'describe the partition', describe);
  await reassign([leader]);
  const broker = kafka.brokers[leader - 1]!;
  // Not killed: after a crash Kafka would wait for one of the replicas that were taken away.
  await broker.stop();
  // kafkajs tells of a partition with no leader by refusing to describe its topic.
  await eventually(kafka, 'notice the loss', (admin) =>
    describe(admin).then(
      () => false,
      (error) => /no leader/.test(`${error}`),
    ),
  );
  await sleep(3000);
  await broker.start();
  await reassign(replicas);
}
