import { Injectable, Logger, type OnApplicationShutdown } from '@nestjs/common';
import pg from 'pg';
import type { EntityManager } from 'typeorm';
import { Loop } from '../util/loop.js';
import { settlesWithin } from '../util/promises.js';
import { connectionConfig, DatabaseSettings } from './database-settings.js';

const PING_MS = 5000;

export interface Listener {
  onMessage: (payload: string) => void;
  /** Called whenever listening starts or resumes. What was sent in between is lost. */
  onConnect?: () => void;
}

/** Postgres `LISTEN` and `NOTIFY` between a service's replicas, on a connection that heals. */
@Injectable()
export class Notifications implements OnApplicationShutdown {
  private readonly logger = new Logger(Notifications.name);
  private readonly loop = new Loop(Notifications.name, () => this.step());
  private readonly listeners = new Map<Listener, string>();
  private readonly connected = new Set<Listener>();
  private client: pg.Client | undefined;

  constructor(private readonly settings: DatabaseSettings) {}

  listen(channel: string, listener: Listener): void {
    this.listeners.set(listener, channel);
    this.loop.start();
  }

  /** Sends `payload`, of at most 7,999 bytes, to every replica if and when `tx` commits. */
  async notify(tx: EntityManager, channel: string, payload: string): Promise<void> {
    await tx.query('SELECT pg_notify($1, $2)', [channel, payload]);
  }

  async onApplicationShutdown(): Promise<void> {
    await this.loop.stop();
    await this.disconnect();
  }

  private async step(): Promise<number> {
    try {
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

  private async connect(): Promise<pg.Client> {
    const config = connectionConfig(this.settings, 'notifications');
    this.client = new pg.Client({ ...config, query_timeout: PING_MS });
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
