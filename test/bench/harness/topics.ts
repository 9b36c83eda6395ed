import kafkajs, { type Admin, type Kafka, type Message, type Producer } from 'kafkajs';
import RequestQueue from 'kafkajs/src/network/requestQueue/index.js';
import { mendQueue } from '../../../libs/platform/src/kafka/client/mend-queue.js';
import { ORIGINS_TOPIC } from '../../../libs/platform/src/kafka/origins-topic.js';
import { until } from '../../support/until.js';

// Or its idle connections would take CPU time from the contestants.
mendQueue(RequestQueue.prototype);

const TIMEOUT_MS = 120_000;

type Config = { name: string; value: string }[];

/** The harness's own use of Kafka: it makes the topics, feeds them and reads the outcome. */
export class Topics {
  private readonly kafka: Kafka;
  private readonly admin: Admin;
  private producer!: Producer;

  constructor(
    brokers: string,
    private readonly defer: (cleanup: () => unknown) => void,
  ) {
    this.kafka = new kafkajs.Kafka({
      brokers: brokers.split(','),
      connectionTimeout: 10_000,
      logLevel: kafkajs.logLevel.NOTHING,
    });
    this.admin = this.kafka.admin();
  }

  async connect() {
    await this.admin.connect();
    await this.ensure([ORIGINS_TOPIC.name]);
  }

  /** Topics that last as long as the run. */
  async create(topics: string[], configEntries: Config = [], partitions = 100) {
    this.defer(() => this.admin.deleteTopics({ topics, timeout: TIMEOUT_MS }));
    await this.ensure(topics, configEntries, partitions);
    // A new one, because a producer goes on asking for topics that have been deleted.
    const producer = this.kafka.producer({
      allowAutoTopicCreation: false,
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
    });
    this.defer(() => producer.disconnect());
    await producer.connect();
    this.producer = producer;
  }

  async send(topic: string, messages: Message[]) {
    await this.producer.send({ topic, messages });
  }

  /** How many messages the topic holds. */
  async size(topic: string) {
    const partitions = await this.admin.fetchTopicOffsets(topic);
    return partitions.reduce((sum, { high }) => sum + Number(high), 0);
  }

  async isConsuming(service: string, topic: string) {
    const { groups } = await this.admin.describeGroups([`${service}-${topic}-consumer-group`]);
    return groups[0]?.state === 'Stable';
  }

  /** Every value, those of each partition in order. */
  async read(topic: string) {
    const size = await this.size(topic);
    const values: any[] = [];
    await this.follow(topic, true, (value) => values.push(value));
    if (await until(() => values.length >= size, TIMEOUT_MS, 50)) return values;
    throw new Error(`Could not read ${topic}`);
  }

  /** Shows each value as it arrives, until the run ends. */
  async follow(topic: string, fromBeginning: boolean, onValue: (value: any) => void) {
    const groupId = `${topic}-${fromBeginning ? 'check' : 'tail'}`;
    const consumer = this.kafka.consumer({ groupId, maxWaitTimeInMs: 100 });
    this.defer(() => consumer.disconnect());
    const fetched = new Promise((done) => consumer.on(consumer.events.FETCH, done));
    await consumer.subscribe({ topic, fromBeginning });
    await consumer.run({
      autoCommit: false,
      eachBatch: async ({ batch }) => {
        for (const { value } of batch.messages) onValue(JSON.parse(String(value)));
      },
    });
    // Only then has it chosen where to start.
    await fetched;
  }

  private async ensure(names: string[], configEntries?: Config, numPartitions = 100) {
    const topics = names.map((topic) => ({ topic, numPartitions, configEntries }));
    await this.admin.createTopics({ topics, waitForLeaders: false, timeout: TIMEOUT_MS });
    for (const topic of names) {
      const isServed = async () => (await this.size(topic).catch(() => -1)) >= 0;
      if (!(await until(isServed, TIMEOUT_MS))) throw new Error(`Kafka does not serve ${topic}`);
    }
  }
}
