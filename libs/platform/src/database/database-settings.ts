import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { count, defineSettings, duration } from '../settings/define-settings.js';
import type { ConnectionConfig, SessionSettings } from './connection.js';

const ESCAPES = 'In a password, escape % as %25, # as %23, / as %2F and ? as %3F';
export const BARE_PERCENT = `it has a % that starts no valid escape. ${ESCAPES}`;

@Injectable()
export class DatabaseSettings extends defineSettings({
  DATABASE_URL: z
    .url({
      protocol: /^postgres(ql)?$/,
      error: `expected a URL such as postgres://user:password@host:5432/database. ${ESCAPES}`,
    })
    .refine((url) => !hasBarePercent(url), BARE_PERCENT),
  DATABASE_POOL_SIZE: count(20),
  DATABASE_CONNECT_TIMEOUT: duration('10s'),
  DATABASE_IDLE_TRANSACTION_TIMEOUT: duration('10s'),
}) {}

/** What all of an instance's connections have in common. */
export function connectionConfig(
  settings: DatabaseSettings,
  purpose: string,
  session: SessionSettings = {},
): ConnectionConfig {
  return {
    connectionString: settings.DATABASE_URL,
    application_name: `waybill ${purpose}`,
    connectionTimeoutMillis: settings.DATABASE_CONNECT_TIMEOUT,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    session: {
      // Without it, a frozen process keeps its row locks, and with them its leases.
      idle_in_transaction_session_timeout: settings.DATABASE_IDLE_TRANSACTION_TIMEOUT,
      ...session,
    },
  };
}

/** In the user or the password, where TypeORM would fail with only "URI malformed". */
export function hasBarePercent(url: string): boolean {
  if (!URL.canParse(url)) return false;
  const { username, password } = new URL(url);
  try {
    decodeURIComponent(`${username}:${password}`);
    return false;
  } catch {
    return true;
  }
}
