import kafkajs from 'kafkajs';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../support/until.js';
import { PARTITIONS } from './load.js';
import type { Deployment, System } from './system.js';

const ROUNDS = 3;

/**
 * Two producers write valid messages among the load's, and abort: the one that began last, first.
 * The checker was told of none of them, so it finds any that is applied to be unexpected.
 */
export async function abortTransactions({ kafka, deployment: { input } }: System) {
  const client = new kafkajs.Kafka({
    brokers: kafka.address.split(','),
    logLevel: kafkajs.logLevel.NOTHING,
    retry: { retries: 20, initialRetryTime: 50, maxRetryTime: 500 },
  });
  const interleave = async () => {
    const producers = ['outer', 'inner'].map((transactionalId) =>
      client.producer({
        transactionalId,
        createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
      }),
    );
    try {
      await Promise.all(producers.map((producer) => producer.connect()));
      for (let round = 0; round < ROUNDS; round++) {
        const transactions = await Promise.all(producers.map((it) => it.transaction()));
        for (const transaction of transactions) {
          await transaction.send({ topic: input.topic, messages: messages(input) });
          await sleep(200);
        }
        for (const transaction of transactions.toReversed()) await transaction.abort();
      }
    } finally {
      await Promise.all(producers.map((producer) => producer.disconnect()));
    }
  };
  // A broker may just have come back. The next try aborts whatever this one has left open.
  const succeeds = () =>
    interleave().then(
      () => true,
      (error) => console.log(`${error}; trying again`),
    );
  if (!(await until(succeeds, 60_000))) throw new Error('Kafka took no transaction');
}

let made = 0;

/** The first key of each partition has the bytes of an abort marker's key. */
function messages(input: Deployment['input']) {
  return Array.from({ length: 2 * PARTITIONS }, (_, index) => ({
    partition: index % PARTITIONS,
    key: index < PARTITIONS ? Buffer.alloc(4) : 'aborted',
    value: JSON.stringify(input.aborted(made++)),
  }));
}
