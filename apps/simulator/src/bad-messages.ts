import { readStackSettings } from '@app/cli/stack';
import { Gps, type GpsMessage } from '@app/contracts';
import { kafkaNameOf, sendRaw } from '@app/platform/tooling/kafka';

/** Sends spoiled copies of a point under its key, so the vehicle's real points come behind them. */
export async function sendBadMessages(point: GpsMessage): Promise<number> {
  const values = [
    JSON.stringify(point).slice(0, -10),
    JSON.stringify({ ...point, lat: 594.37 }),
    JSON.stringify({ ...point, recordedAt: 'yesterday' }),
  ];
  const env = { ...process.env, KAFKA_BROKERS: readStackSettings(process.env).kafkaBrokers };
  const messages = values.map((value) => ({ key: point.vehicleId, value }));
  await sendRaw(env, kafkaNameOf(process.env, Gps), messages).catch((cause: unknown) => {
    const advice = 'Set KAFKA_BROKERS and KAFKA_PREFIX as the services have them.';
    throw new Error(`Cannot send to Kafka at ${env.KAFKA_BROKERS}. ${advice}`, { cause });
  });
  return messages.length;
}
