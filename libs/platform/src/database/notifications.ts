import { Injectable, Logger, type OnApplicationShutdown } from '@nestjs/common';
import pg from 'pg';
import type { EntityManager } from 'typeorm';
import { chunkBy } from '../util/chunk.js';
import { Loop } from '../util/loop.js';
import { settlesWithin } from '../util/promises.js';
import { textArray } from './arrays.js';
import { Connection } from './internals/connection.js';
import { Database } from './database.js';
import { LibraryPool } from './library-pool.js';

const PING_MS = 5000;
const PAYLOAD_BYTES = 7900;
const BROADCAST = { name: 'broadcast', text: 'SELECT pg_notify($1, unnest($2::text[]))' };

export interface Listener {
  onMessage: (payload: string) => void;
  /** Called whenever listening starts or resumes. What was sent in between is lost. */
  onConnect?: () => void;
}

/** Postgres `LISTEN` and `NOTIFY` between a service's instances, on a connection that heals. */
@Injectable()
export class Notifications implements OnApplicationShutdown {
  private readonly logger = new Logger(Notifications.name);
  private readonly loop = new Loop(Notifications.name, () => this.step());
  private readonly listeners = new Map<Listener, string>();
  private readonly connected = new Set<Listener>();
  private client: Connection | undefined;

  constructor(
    private readonly database: Database,
    private readonly pool: LibraryPool,
  ) {}

  listen(channel: string, listener: Listener): void {
    this.listeners.set(listener, channel);
    this.loop.start();
  }

  /** Sends `payload`, of at most 7,999 bytes, to every instance if and when `tx` commits. */
  async notify(tx: EntityManager, channel: string, payload: string): Promise<void> {
    await tx.query('SELECT pg_notify($1, $2)', [channel, payload]);
  }

  /** Sends JSON values to every instance now, packed into as few JSON arrays as will hold them. */
  async broadcast(channel: string, values: string[]): Promise<void> {
    await this.pool.run(BROADCAST, [channel, pack(values)]);
  }

  /** The same, right after the connection's next COMMIT. A failure goes unseen. */
  broadcastPastCommit(connection: Connection, channel: string, values: string[]): void {
    connection.deferPastCommit(BROADCAST, [channel, pack(values)]);
  }

  async onApplicationShutdown(): Promise<void> {
    await this.loop.stop();
    await this.disconnect();
  }

  private async step(): Promise<number> {
    try {
      // After a failover, notifications are sent on the new primary.
      if (this.client?.isStale) await this.disconnect();
      const client = this.client ?? (await this.connect());
      for (const [listener, channel] of this.listeners) {
        if (this.connected.has(listener)) continue;
        await client.query(`LISTEN ${pg.escapeIdentifier(channel)}`);
        this.connected.add(listener);
        listener.onConnect?.();
      }
      // A connection that only listens would never notice that it has gone silent.
      await client.query('SELECT 1');
      return PING_MS;
    } catch (error) {
      await this.disconnect();
      throw error;
    }
  }

  private async connect(): Promise<Connection> {
    const config = this.database.connectionConfig('notifications');
    this.client = new Connection({ ...config, query_timeout: PING_MS });
    this.client.on('error', () => this.loop.wake());
    this.client.on('notification', ({ channel, payload }) => this.deliver(channel, payload ?? ''));
    await this.client.connect();
    return this.client;
  }

  private deliver(channel: string, payload: string): void {
    for (const [listener, wanted] of this.listeners) {
      try {
        if (wanted === channel) listener.onMessage(payload);
      } catch (error) {
        this.logger.error(error);
      }
    }
  }

  private async disconnect(): Promise<void> {
    const { client } = this;
    this.client = undefined;
    this.connected.clear();
    if (client) await settlesWithin(client.end(), 1000);
  }
}

function pack(values: string[]): Buffer {
  const chunks = chunkBy(values, PAYLOAD_BYTES, (value) => Buffer.byteLength(value) + 1);
  return textArray(chunks.map((chunk) => `[${chunk.join()}]`));
}
