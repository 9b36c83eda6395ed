import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { Health } from '../observability/health.js';
import { Database } from './database.js';
import { LIBRARY_STATEMENT_TIMEOUT_MS, LibraryPool } from './library-pool.js';
import { StatementPool } from './statement-pool.js';

interface Lock {
  table: string;
  /** The processes that the table's first waiter waits for. */
  pids: number[];
}

// It takes no lock on the library's tables. Maintenance that waits for one holds up nobody.
const LOCKED_TABLES = {
  name: 'locked tables',
  text: `
    SELECT DISTINCT ON (relname) relname::text AS table, pg_blocking_pids(pid) AS pids
    FROM pg_locks JOIN pg_class ON pg_class.oid = relation
    WHERE NOT granted AND locktype = 'relation' AND mode <> 'ShareUpdateExclusiveLock'
      AND waitstart < now() - interval '0.5s' AND relkind IN ('r', 'p')
      AND relnamespace = to_regnamespace('waybill')
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
    ORDER BY relname, waitstart`,
};

/** `database` asks only whether Postgres answers, which is all that requests need. */
@Injectable()
export class DatabaseHealth implements OnModuleInit, OnApplicationShutdown {
  private readonly spare: StatementPool;
  private reading: Promise<Lock[]> | undefined;

  constructor(
    database: Database,
    private readonly library: LibraryPool,
    private readonly health: Health,
  ) {
    const timeoutMs = LIBRARY_STATEMENT_TIMEOUT_MS;
    this.spare = new StatementPool(database, { purpose: 'health', size: 1, timeoutMs });
  }

  onModuleInit(): void {
    this.health.register('database', {
      critical: true,
      check: () => this.read().then(() => undefined),
    });
    this.health.register('locks', {
      critical: false,
      check: () => this.read().then(describe, () => undefined),
    });
  }

  onApplicationShutdown(): Promise<void> {
    return this.spare.close();
  }

  private read(): Promise<Lock[]> {
    // Behind a locked table, all of the library's connections are soon waiting.
    const { idleCount, totalCount, waitingCount, options } = this.library.pool;
    const hasRoom = idleCount + options.max - totalCount > waitingCount;
    this.reading ??= (hasRoom ? this.library : this.spare).run<Lock>(LOCKED_TABLES);
    const { reading } = this;
    // The two checks of one report share it. The next report asks again, even if this one hangs.
    process.nextTick(() => (this.reading = undefined));
    return reading;
  }
}

function describe(locks: Lock[]): string | undefined {
  const lines = locks.map(
    ({ table, pids }) =>
      `work waits for waybill.${table}, which is locked by Postgres's process ${pids.join(', ')}`,
  );
  return lines.join('; ') || undefined;
}
