import { Logger } from '@nestjs/common';
import pg from 'pg';
import { expect, onTestFinished, vi } from 'vitest';
import { Operator } from '../../../libs/platform/src/ops/operator.js';
import {
  createMigratedDatabase,
  createTestDatabase,
} from '../../../libs/platform/src/testing/test-database.js';
import { TcpProxy } from '../../support/tcp-proxy.js';
import { range, startInstance } from './instance.js';

export { ALL, apply, block, on, onBatch, range, record, stepJob } from './instance.js';

// Until an app brings its own logger, as when a test only migrates.
Logger.overrideLogger(false);

/** A backoff that no test outlasts. */
export const LONG_WAIT = { backoff: { initial: '1h' } } as const;

export const steps = (key: string, count: number) => range(count).map((n) => ({ key, n }));

/** One step in each of `count` groups. */
export const groups = (prefix: string, count: number) =>
  range(count).map((index) => ({ key: `${prefix}${index}`, n: 0 }));

export const hang = () => new Promise(() => {});

/** A promise that the test resolves. */
export function gate() {
  let open: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}

/** The messages that are logged at `level` from now on. */
export function logged(level: 'warn' | 'error') {
  const { mock } = vi.spyOn(Logger.prototype, level);
  return () => mock.calls.map(([message]) => String(message));
}

export const operator = ({ app }): Operator => app.get(Operator);

/** A database that has the library's tables, and a view of it from outside the service. */
export const testDatabase = async (atEnd = onTestFinished) =>
  viewOf(await createMigratedDatabase(), atEnd);

/** The same with no table of the library's, for a test of what makes them. */
export const emptyDatabase = async (server?: string) => viewOf(await createTestDatabase(server));

/** It all ends with the test. A concurrent test gives its own `onTestFinished`. */
async function viewOf({ url, drop }, atEnd = onTestFinished) {
  const pool = new pg.Pool({ connectionString: url, max: 2 }).on('error', () => {});
  const instances = [];
  const proxies: TcpProxy[] = [];
  atEnd(async () => {
    for (const proxy of proxies) proxy.restore();
    await Promise.all(instances.map((instance) => instance.stop()));
    await Promise.all([pool.end(), ...proxies.map((proxy) => proxy.close())]);
    await drop();
  }, 120_000);

  const sql = async (text: string, values?) => (await pool.query(text, values)).rows;
  const count = async (from: string) => (await sql(`SELECT count(*)::int FROM ${from}`))[0].count;
  await sql('CREATE TABLE applied (seq serial, key text, n int)');

  return {
    url,
    pool,
    sql,
    count,
    async start({ url: given, via, ...options }) {
      const instance = await startInstance(given ?? via?.route(url) ?? url, options);
      instances.push(instance);
      return instance;
    },
    /** For `start({ via })`. */
    async proxy() {
      proxies.push(await TcpProxy.start(Number(new URL(url).port || 5432)));
      return proxies.at(-1);
    },
    /** The `n` of each step of `key` that has been committed, in order. */
    applied: async (key: string) =>
      (await sql('SELECT n FROM applied WHERE key = $1 ORDER BY seq', [key])).map(({ n }) => n),
    /** The jobs that have failed and are still in their groups. */
    failing: () =>
      sql(`SELECT group_key AS key, attempts, error, coalesce(run_at = 'infinity', false) AS blocked
           FROM waybill.job WHERE error IS NOT NULL ORDER BY group_key, seq`),
    dead: () =>
      sql(`SELECT group_key AS key, attempts, error, convert_from(payload, 'UTF8')::json AS payload
           FROM waybill.dead_job ORDER BY seq`),
    /** Waits until no more than `left` jobs remain. */
    drained: (left = 0) => expect.poll(() => count('waybill.job')).toBe(left),
  };
}

/** One instance that owns every origin, on a database of its own. */
export async function startService(controllers, options = {}) {
  const db = await testDatabase();
  return { db, ...(await db.start({ controllers, ...options })) };
}
