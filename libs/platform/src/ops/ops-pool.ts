import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import pg from 'pg';
import { connectionConfig, DatabaseSettings } from '../database/database-settings.js';

/** Connections for looking at jobs: it works when the other pools are full, and never fills them. */
@Injectable()
export class OpsPool implements OnApplicationShutdown {
  private readonly pool: pg.Pool;

  constructor(settings: DatabaseSettings) {
    this.pool = new pg.Pool({
      ...connectionConfig(settings, 'ops'),
      max: 2,
      // A backlog builds up faster than its statistics, which would then favour reading it all.
      options: '-c enable_seqscan=off -c enable_bitmapscan=off -c jit=off',
      statement_timeout: 8000,
      query_timeout: 9000,
    });
    // The pool drops an idle connection that breaks. The next statement reports the outage.
    this.pool.on('error', () => undefined);
  }

  async query<Row extends object>(text: string, values: unknown[] = []): Promise<Row[]> {
    return (await this.pool.query<Row>(text, values)).rows;
  }

  async onApplicationShutdown(): Promise<void> {
    if (!this.pool.ending) await this.pool.end();
  }
}
