import { Injectable } from '@nestjs/common';
import type { PoolConfig } from 'pg';
import { z } from 'zod';
import { count, defineSettings, duration } from '../settings/define-settings.js';

@Injectable()
export class DatabaseSettings extends defineSettings({
  DATABASE_URL: z.url({
    protocol: /^postgres(ql)?$/,
    error: 'expected a URL such as postgres://user:password@host:5432/database',
  }),
  DATABASE_POOL_SIZE: count(20),
  DATABASE_CONNECT_TIMEOUT: duration('10s'),
  DATABASE_IDLE_TRANSACTION_TIMEOUT: duration('10s'),
}) {}

/** What all of an instance's connections have in common. */
export function connectionConfig(settings: DatabaseSettings, purpose: string): PoolConfig {
  return {
    connectionString: settings.DATABASE_URL,
    application_name: `waybill ${purpose}`,
    connectionTimeoutMillis: settings.DATABASE_CONNECT_TIMEOUT,
    // Without it, a frozen process keeps its row locks, and with them its leases.
    idle_in_transaction_session_timeout: settings.DATABASE_IDLE_TRANSACTION_TIMEOUT,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  };
}
