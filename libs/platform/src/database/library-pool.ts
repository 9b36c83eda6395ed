import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import pg from 'pg';
import { connectionConfig, DatabaseSettings } from './database-settings.js';

/**
 * The job table goes from empty to a million rows between two runs of ANALYZE, so its statistics
 * mislead. The library's statements are all index probes, and these settings keep them so.
 */
const INDEX_PROBES_ONLY = ['seqscan', 'bitmapscan', 'hashjoin', 'mergejoin']
  .map((plan) => `-c enable_${plan}=off`)
  .concat('-c jit=off', '-c plan_cache_mode=force_generic_plan')
  .join(' ');

export const LIBRARY_STATEMENT_TIMEOUT_MS = 15_000;

/** A statement that is prepared once for each connection. */
export interface Statement {
  name: string;
  text: string;
}

/** Connections for the library's own statements. */
export class StatementPool {
  readonly pool: pg.Pool;

  constructor(settings: DatabaseSettings, purpose: string, size: number, timeoutMs: number) {
    this.pool = new pg.Pool({
      ...connectionConfig(settings, purpose),
      max: size,
      options: INDEX_PROBES_ONLY,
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
}

/** Apart from the service's pool, so that busy handlers cannot keep jobs from being recorded. */
@Injectable()
export class LibraryPool extends StatementPool implements OnApplicationShutdown {
  constructor(settings: DatabaseSettings) {
    super(settings, 'library', 6, LIBRARY_STATEMENT_TIMEOUT_MS);
  }

  onApplicationShutdown(): Promise<void> {
    return this.close();
  }
}
