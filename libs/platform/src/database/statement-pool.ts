import type { OnApplicationShutdown } from '@nestjs/common';
import pg from 'pg';
import { connectionConfig, type DatabaseSettings } from './database-settings.js';

/**
 * The job table goes from empty to a million rows between two runs of ANALYZE, so its statistics
 * mislead. The library's statements are all index probes, and these settings keep them so.
 */
const INDEX_PROBES_ONLY = [
  ...['seqscan', 'bitmapscan', 'hashjoin', 'mergejoin'].map((plan) => `enable_${plan}=off`),
  'jit=off',
  'plan_cache_mode=force_generic_plan',
];

export interface Statement {
  /** With one, it is prepared once for each connection. */
  name?: string;
  text: string;
}

interface PoolOptions {
  /** Shows in `pg_stat_activity`. */
  purpose: string;
  size: number;
  timeoutMs: number;
  planner?: string[];
}

/** Connections for the library's own statements. */
export class StatementPool implements OnApplicationShutdown {
  readonly pool: pg.Pool;

  constructor(settings: DatabaseSettings, options: PoolOptions) {
    const { purpose, size, timeoutMs, planner = INDEX_PROBES_ONLY } = options;
    this.pool = new pg.Pool({
      ...connectionConfig(settings, purpose),
      max: size,
      options: planner.map((setting) => `-c ${setting}`).join(' '),
      connectionTimeoutMillis: Math.min(timeoutMs, settings.DATABASE_CONNECT_TIMEOUT),
      statement_timeout: timeoutMs,
      // The server's timeout cannot help when it is the reply that is lost.
      query_timeout: timeoutMs + 1000,
    });
    // The pool drops an idle connection that breaks. The next statement reports the outage.
    this.pool.on('error', () => undefined);
  }

  async run<Row extends object>(statement: Statement, values: unknown[] = []): Promise<Row[]> {
    return (await this.pool.query<Row>({ ...statement, values })).rows;
  }

  async close(): Promise<void> {
    if (!this.pool.ending) await this.pool.end();
  }

  onApplicationShutdown(): Promise<void> {
    return this.close();
  }
}
