import kafkajs, { type Message, type Producer as KafkajsProducer } from 'kafkajs';
import { settlesWithin } from '../../util/promises.js';
import type { KafkaSettings } from '../kafka-settings.js';
import { KafkaConnection } from './kafka-connection.js';

const SEND_TIMEOUT_MS = 10_000;

/** The broker's objections to a message itself, as against being unable to take any. */
const REFUSALS = new Set([
  'MESSAGE_TOO_LARGE',
  'RECORD_LIST_TOO_LARGE',
  'INVALID_RECORD',
  'CORRUPT_MESSAGE',
]);

export function isRefusal(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return ('type' in error && REFUSALS.has(String(error.type))) || isRefusal(error.cause);
}

/**
 * Resolves only when every replica in sync has every message.
 *
 * kafkajs can report success for messages that it lost: its retry skips a partition whose leader
 * moved, and its idempotent mode reuses sequence numbers. Both are off here. The caller retries.
 */
export class Producer {
  private current: { connection: KafkaConnection; ready: Promise<KafkajsProducer> } | undefined;

  constructor(
    private readonly settings: KafkaSettings,
    private readonly clientId: string,
  ) {}

  async send(topic: string, messages: Message[]): Promise<void> {
    const current = (this.current ??= this.connect());
    try {
      const sending = current.ready.then((producer) =>
        producer.send({ topic, messages, acks: -1, timeout: SEND_TIMEOUT_MS }),
      );
      if (!(await settlesWithin(sending, SEND_TIMEOUT_MS))) {
        throw new Error(`Kafka did not answer within ${SEND_TIMEOUT_MS / 1000}s`);
      }
      const acknowledged = new Set((await sending).map(({ partition }) => partition));
      const missed = messages.find(
        ({ partition }) => partition !== undefined && !acknowledged.has(partition),
      );
      if (missed) throw new Error(`Partition ${missed.partition} of "${topic}" has no leader`);
    } catch (error) {
      // A new connection starts with new metadata.
      if (!isRefusal(error) && this.current === current) this.close();
      throw error;
    }
  }

  close(): void {
    this.current?.connection.destroy();
    this.current = undefined;
  }

  private connect(): NonNullable<Producer['current']> {
    const connection = new KafkaConnection(this.settings, this.clientId);
    const producer = connection.kafka.producer({
      idempotent: false,
      retry: { retries: 0 },
      allowAutoTopicCreation: false,
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
    });
    return { connection, ready: producer.connect().then(() => producer) };
  }
}
