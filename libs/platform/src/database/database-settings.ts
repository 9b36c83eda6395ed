import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { count, defineSettings, duration } from '../settings/define-settings.js';

const ESCAPES = 'In a password, escape % as %25, # as %23, / as %2F and ? as %3F';
export const BARE_PERCENT = `it has a % that starts no valid escape. ${ESCAPES}`;

const TIMEOUTS = {
  DATABASE_CONNECT_TIMEOUT: duration('10s'),
  DATABASE_IDLE_TRANSACTION_TIMEOUT: duration('10s'),
};

/** All that is read where the app has a data source of its own. */
@Injectable()
export class DatabaseTimeouts extends defineSettings(TIMEOUTS) {}

@Injectable()
export class DatabaseSettings extends defineSettings({
  DATABASE_URL: z
    .url({
      protocol: /^postgres(ql)?$/,
      error: `expected a URL such as postgres://user:password@host:5432/database. ${ESCAPES}`,
    })
    .refine((url) => !hasBarePercent(url), BARE_PERCENT),
  DATABASE_POOL_SIZE: count(20),
  ...TIMEOUTS,
}) {}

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
