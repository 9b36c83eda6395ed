import kafkajs, { type ISocketFactoryArgs, type KafkaConfig } from 'kafkajs';
import Broker from 'kafkajs/src/broker/index.js';
import ConnectionPool from 'kafkajs/src/network/connectionPool.js';
import { readFileSync } from 'node:fs';
import net from 'node:net';
import tls from 'node:tls';
import type { KafkaSettings } from '../kafka-settings.js';
import { mendQueue } from './mend-queue.js';
import { RENEW_SESSION_MS, saslOf } from './sasl.js';

/** Silent, since its errors also reach its callers. */
const logger = new kafkajs.Kafka({ brokers: [], logLevel: kafkajs.logLevel.NOTHING }).logger();

/**
 * A connection of kafkajs's that can be ended for certain. Its own `disconnect()` waits for replies
 * that may never come. So this class keeps the sockets, and whoever meets a failure destroys the
 * connection and makes a new one.
 */
export class KafkaConnection {
  readonly config: Omit<KafkaConfig, 'brokers'>;

  private readonly sockets = new Set<net.Socket>();
  private destroyed = false;

  constructor(settings: KafkaSettings, clientId: string) {
    this.config = {
      clientId,
      ssl: settings.KAFKA_TLS && {
        ca: read(settings.KAFKA_TLS_CA_FILE),
        cert: read(settings.KAFKA_TLS_CERT_FILE),
        key: read(settings.KAFKA_TLS_KEY_FILE),
      },
      sasl: saslOf(settings),
      reauthenticationThreshold: RENEW_SESSION_MS,
      connectionTimeout: 5000,
      requestTimeout: Math.max(15_000, settings.KAFKA_SESSION_TIMEOUT),
      socketFactory: (args) => this.openSocket(args),
    };
  }

  /** Connects and signs in to the one broker at `address`, which is `host:port`. */
  async connectTo(address: string, requestTimeout = this.config.requestTimeout): Promise<Broker> {
    const colon = address.lastIndexOf(':');
    const target = { host: address.slice(0, colon), port: Number(address.slice(colon + 1)) };
    const connectionPool = new ConnectionPool({
      ...this.config,
      ...target,
      requestTimeout,
      logger,
    });
    for (const { requestQueue } of connectionPool.pool) mendQueue(requestQueue);
    const broker = new Broker({ connectionPool, logger });
    await broker.connect();
    return broker;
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

function read(path: string | undefined): Buffer | undefined {
  return path === undefined ? undefined : readFileSync(path);
}
