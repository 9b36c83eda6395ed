import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Database } from '../database/database.js';
import { markFault } from '../database/faults.js';
import { Connection } from '../database/internals/connection.js';
import { STOCK_TYPES } from '../database/internals/stock-types.js';
import { LIBRARY_STATEMENT_TIMEOUT_MS } from '../database/library-pool.js';
import { execution } from '../execution/execution.js';
import { Budget } from '../util/budget.js';

/** Postgres has room for some thousands of locks in all, so further requests wait for their turn. */
const MAX_HELD = 500;

const LOCK = 'SELECT WHERE pg_try_advisory_lock($1)';
const UNLOCK = 'SELECT pg_advisory_unlock($1)';
// It frees the keys of an instance that has frozen or vanished. Postgres 13 lacks the setting.
const LIMIT_SILENCE =
  "SELECT set_config(name, $1, false) FROM pg_settings WHERE name = 'idle_session_timeout'";

/**
 * Which keys are running, on any instance. Each is an advisory lock of one connection, so a dead
 * instance's keys are free at once. A lock that is lost costs no more than a second attempt that
 * cannot commit.
 */
@Injectable()
export class RunningKeys implements OnApplicationShutdown {
  /** A session may take its own lock again, so Postgres would not refuse these. */
  private readonly here = new Set<string>();
  private readonly turns = new Budget(MAX_HELD);
  private session: Session | undefined;

  constructor(private readonly database: Database) {}

  /** Gives the function that frees the key, or nothing if it is running already. */
  async take(id: Buffer): Promise<(() => Promise<void>) | undefined> {
    const lock = String(id.readBigInt64BE());
    if (this.here.has(lock)) return undefined;
    this.here.add(lock);
    const turn = await this.turns.take();
    const forget = (): void => {
      this.here.delete(lock);
      turn.end();
    };
    const session = this.openSession();
    const isTaken = await session.run(LOCK, lock).catch((error: unknown) => {
      forget();
      throw error;
    });
    // A session that fails is closed, which unlocks too.
    if (isTaken) return () => session.run(UNLOCK, lock).then(forget, forget);
    forget();
    return undefined;
  }

  async onApplicationShutdown(): Promise<void> {
    await this.session?.close();
  }

  private openSession(): Session {
    if (this.session?.isUsable) return this.session;
    void this.session?.close();
    // Its timer outlives the request.
    this.session = execution.run({}, () => new Session(this.database, () => this.here.size > 0));
    return this.session;
  }
}

/** A connection that runs one statement at a time, and stays open while it is needed. */
class Session {
  private readonly connection: Connection;
  private readonly timer: NodeJS.Timeout;
  private line: Promise<unknown>;
  private isClosed = false;
  private wasUsed = false;

  constructor(database: Database, isNeeded: () => boolean) {
    const silenceMs = Math.ceil(database.timeouts.DATABASE_IDLE_TRANSACTION_TIMEOUT);
    this.connection = new Connection({
      ...database.connectionConfig('keys'),
      types: STOCK_TYPES,
      query_timeout: LIBRARY_STATEMENT_TIMEOUT_MS,
    });
    this.line = this.connection
      .connect()
      .then(() => this.connection.query(LIMIT_SILENCE, [silenceMs]));
    this.timer = setInterval(() => {
      const isIdle = !this.wasUsed && !isNeeded();
      void (isIdle ? this.close() : this.run('SELECT').catch(() => undefined));
      this.wasUsed = false;
    }, silenceMs / 4).unref();
  }

  get isUsable(): boolean {
    return !this.isClosed && !this.connection.isStale;
  }

  /** Tells whether the statement gave a row. After one has failed, all do. */
  async run(text: string, ...values: string[]): Promise<boolean> {
    this.wasUsed = true;
    const result = this.line.then(() => this.connection.query(text, values));
    this.line = result;
    try {
      return Boolean((await result).rowCount);
    } catch (error) {
      markFault(error as Error, 'outage');
      void this.close();
      throw error;
    }
  }

  async close(): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    clearInterval(this.timer);
    await this.connection.end().catch(() => undefined);
  }
}
