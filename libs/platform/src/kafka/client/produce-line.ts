import { ANSWER_MS, type Brokers } from './brokers.js';
import { onTopic } from './permissions.js';
import { produceRequest, sizeOfBatch, type PartitionBatch } from './produce.js';
import { isRefusal } from './refusals.js';
import { errorOf } from './requests.js';

/** One for the broker to work on, and one for it to find when it is done. */
const IN_FLIGHT = 2;
/** Sends share a request up to this size, which is within Kafka's default limit for a batch. */
const SHARED_BYTES = 1_000_000;

/** The partitions that failed, each with its error. */
export type Failures = [partition: number, error: Error][];

interface Send {
  topic: string;
  batches: PartitionBatch[];
  alone: boolean;
  settle: (failures: Failures | Promise<Failures>) => void;
}

/**
 * What waits to be sent to one broker. It takes a connection's requests one at a time, and answers
 * each only when the replicas have it. With a request for each send, a message would wait that long
 * for every send of every topic before it. So the sends that wait go together.
 */
export class ProduceLine {
  private readonly waiting: Send[] = [];
  private inFlight = 0;

  constructor(
    private readonly brokers: Brokers,
    private readonly address: string,
  ) {}

  send(topic: string, batches: PartitionBatch[], alone = false): Promise<Failures> {
    return new Promise((settle) => {
      this.waiting.push({ topic, batches, alone, settle });
      if (this.inFlight < IN_FLIGHT) void this.drain();
    });
  }

  private async drain(): Promise<void> {
    this.inFlight++;
    while (this.waiting.length > 0) {
      const sends = this.waiting.splice(0, this.countSharing());
      try {
        await this.request(sends);
      } catch (error) {
        // Those that wait fail too, so that their callers look for the leader again.
        for (const { batches, settle } of [...sends, ...this.waiting.splice(0)])
          settle(batches.map(({ partition }) => [partition, error as Error]));
      }
    }
    this.inFlight--;
  }

  private countSharing(): number {
    if (this.waiting.length === 1) return 1;
    let bytes = 0;
    const end = this.waiting.findIndex(({ batches, alone }) => {
      for (const { messages } of batches) bytes += sizeOfBatch(messages);
      return alone || bytes > SHARED_BYTES;
    });
    return end < 0 ? this.waiting.length : Math.max(1, end);
  }

  private async request(sends: Send[]): Promise<void> {
    const reply = await this.brokers.ask(this.address, produceRequest(merge(sends), ANSWER_MS));
    for (const { topic, batches, settle } of sends) {
      const answers = reply.topics.find((it) => it.topicName === topic)?.partitions;
      const codes = new Map(answers?.map((it) => [it.partition, it.errorCode]));
      const failures: Failures = [];
      const doubtful: PartitionBatch[] = [];
      for (const batch of batches) {
        // Only a code of 0 is an acknowledgement. -1 is Kafka's unknown error.
        const code = codes.get(batch.partition) ?? -1;
        if (code === 0) continue;
        const error = errorOf(code, onTopic('Write', topic));
        // Nothing of a refused batch is written, and the objection may be to a neighbour's message.
        if (sends.length > 1 && isRefusal(error)) doubtful.push(batch);
        else failures.push([batch.partition, error]);
      }
      if (doubtful.length === 0) settle(failures);
      else settle(this.send(topic, doubtful, true).then((more) => [...failures, ...more]));
    }
  }
}

/** By topic. A request may hold only one batch for a partition. */
function merge(sends: Send[]): Map<string, PartitionBatch[]> {
  const topics = new Map<string, PartitionBatch[]>();
  for (const { topic, batches } of sends) {
    const merged = new Map(topics.get(topic)?.map((it) => [it.partition, it]));
    for (const { partition, messages } of batches) {
      const earlier = merged.get(partition)?.messages;
      merged.set(partition, { partition, messages: earlier?.concat(messages) ?? messages });
    }
    topics.set(topic, [...merged.values()]);
  }
  return topics;
}
