import { Environment, type Variables } from '../../settings/environment.js';
import { Producer } from './producer.js';
import { KafkaSettings } from '../kafka-settings.js';

export interface RawMessage {
  key: string | Buffer | null;
  value: string | Buffer | null;
  headers?: Record<string, string | Buffer>;
}

/** Sends bytes as an outside producer would, past contracts and the outbox. For tools and tests. */
export async function sendRaw(
  variables: Variables,
  topic: string,
  messages: RawMessage[],
): Promise<void> {
  const producer = new Producer(new KafkaSettings(new Environment(variables)), 'waybill-raw');
  try {
    await producer.send(topic, messages);
  } finally {
    producer.close();
  }
}
