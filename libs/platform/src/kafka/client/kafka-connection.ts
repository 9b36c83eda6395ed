import kafkajs, { type Admin, type ISocketFactoryArgs, type Kafka, type LogEntry } from 'kafkajs';
import { readFileSync } from 'node:fs';
import net from 'node:net';
import tls from 'node:tls';
import type { KafkaSettings } from '../kafka-settings.js';
import { patchKafkajs } from './patch-kafkajs.js';

/**
 * A kafkajs client that can be ended for certain. Its own `disconnect()` waits for replies that
 * may never come, and during a join it leaves the consumer running. So this class keeps the
 * sockets, and whoever meets a failure destroys the connection and makes a new one.
 */
export class KafkaConnection {
  readonly kafka: Kafka;

  private readonly sockets = new Set<net.Socket>();
  private destroyed = false;

  /** kafkajs's errors also reach its callers, so its log is dropped unless `onLog` wants it. */
  constructor(settings: KafkaSettings, clientId: string, onLog?: (entry: LogEntry) => void) {
    patchKafkajs();
    this.kafka = new kafkajs.Kafka({
      clientId,
      brokers: startingAnywhere(settings.KAFKA_BROKERS),
      ssl: settings.KAFKA_TLS && {
        ca: read(settings.KAFKA_TLS_CA_FILE),
        cert: read(settings.KAFKA_TLS_CERT_FILE),
        key: read(settings.KAFKA_TLS_KEY_FILE),
      },
      sasl: settings.KAFKA_SASL_MECHANISM && {
        // The three mechanisms take the same fields, but are typed one by one.
        mechanism: settings.KAFKA_SASL_MECHANISM as 'plain',
        username: settings.KAFKA_SASL_USERNAME ?? '',
        password: settings.KAFKA_SASL_PASSWORD ?? '',
      },
      connectionTimeout: 5000,
      requestTimeout: Math.max(15_000, settings.KAFKA_SESSION_TIMEOUT),
      // Enough to try each seed broker. Longer outages are for the caller's loop.
      retry: {
        retries: settings.KAFKA_BROKERS.length + 1,
        initialRetryTime: 50,
        maxRetryTime: 500,
      },
      socketFactory: (args) => this.openSocket(args),
      logLevel: kafkajs.logLevel.ERROR,
      logCreator: () => (entry) => onLog?.(entry),
    });
  }

  destroy(): void {
    this.destroyed = true;
    for (const socket of this.sockets) socket.destroy(new Error('closed by this client'));
  }

  private openSocket({ host, port, ssl, onConnect }: ISocketFactoryArgs): net.Socket {
    if (this.destroyed) throw new Error('closed by this client');
    const servername = net.isIP(host) ? undefined : host;
    const socket = ssl
      ? tls.connect({ host, port, servername, ...ssl }, onConnect)
      : net.connect({ host, port }, onConnect);
    socket.setKeepAlive(true, 10_000).setNoDelay(true);
    this.sockets.add(socket);
    socket.once('close', () => this.sockets.delete(socket));
    return socket;
  }
}

/** Lends `work` an admin client on a connection of its own. `signal` cuts it short. */
export async function withAdmin<T>(
  settings: KafkaSettings,
  work: (admin: Admin) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const connection = new KafkaConnection(settings, 'waybill-admin');
  const destroy = (): void => connection.destroy();
  signal?.addEventListener('abort', destroy);
  try {
    const admin = connection.kafka.admin();
    await admin.connect();
    return await work(admin);
  } finally {
    signal?.removeEventListener('abort', destroy);
    destroy();
  }
}

/**
 * kafkajs starts at the first broker, and moves on only if that one refuses to connect. One that
 * accepts and then hangs up or stays silent, as behind a proxy, would fail every new connection.
 */
function startingAnywhere(brokers: string[]): string[] {
  const first = Math.floor(Math.random() * brokers.length);
  return [...brokers.slice(first), ...brokers.slice(0, first)];
}

function read(path: string | undefined): Buffer | undefined {
  return path === undefined ? undefined : readFileSync(path);
}
