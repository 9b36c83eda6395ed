import type { OnApplicationShutdown } from '@nestjs/common';
import type pg from 'pg';
import { ConnectionPool, POOL_TIMEOUT } from './internals/connection-pool.js';
import type { SessionSettings } from './internals/connection.js';
import type { Database } from './database.js';
import { markFault } from './faults.js';
import type { Statement } from './internals/pipelined-query.js';
import { STOCK_TYPES } from './internals/stock-types.js';

/**
 * The job table goes from empty to a million rows between two runs of ANALYZE, so its statistics
 * mislead. The library's statements are all index probes, and these settings keep them so.
 */
const INDEX_PROBES_ONLY = {
  enable_seqscan: 'off',
  enable_bitmapscan: 'off',
  enable_hashjoin: 'off',
  enable_mergejoin: 'off',
  jit: 'off',
  plan_cache_mode: 'force_generic_plan',
};

/** A read-only, overloaded or slow server. Other errors mean that the statement itself is wrong. */
const SERVER_TROUBLE = /^(25006|5[3578])/;
const NO_REPLY = 'Query read timeout';

export type { Statement };

interface PoolOptions {
  /** Shows in `pg_stat_activity`. */
  purpose: string;
  size: number;
  timeoutMs: number;
  planner?: SessionSettings;
}

/** Connections for the library's own statements. */
export class StatementPool implements OnApplicationShutdown {
  readonly pool: pg.Pool;

  constructor(database: Database, options: PoolOptions) {
    const { purpose, size, timeoutMs, planner = INDEX_PROBES_ONLY } = options;
    this.pool = new ConnectionPool({
      ...database.connectionConfig(purpose, {
        ...planner,
        statement_timeout: timeoutMs,
        default_transaction_isolation: 'read committed',
      }),
      max: size,
      types: STOCK_TYPES,
      // The server's timeout cannot help when it is the reply that is lost.
      query_timeout: timeoutMs + 1000,
    });
    // The pool drops an idle connection that breaks. The next statement reports the outage.
    this.pool.on('error', () => undefined);
  }

  async run<Row extends object>(statement: Statement, values: unknown[] = []): Promise<Row[]> {
    try {
      return (await this.pool.query<Row>({ ...statement, values })).rows;
    } catch (error) {
      const { code = '', message } = error as pg.DatabaseError;
      if (SERVER_TROUBLE.test(code) || [NO_REPLY, POOL_TIMEOUT].includes(message)) {
        markFault(error as Error, 'outage');
      }
      throw error;
    }
  }

  async close(): Promise<void> {
    if (!this.pool.ending) await this.pool.end();
  }

  onApplicationShutdown(): Promise<void> {
    return this.close();
  }
}
