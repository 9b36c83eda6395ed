import pg from 'pg';
import utils from 'pg/lib/utils.js';
import { PipelinedQuery, type Passenger } from './pipelined-query.js';

/** Idle, in a transaction, or in one that has failed. */
type Status = 'I' | 'T' | 'E' | null;

const UNPREPARES = /^(DISCARD|DEALLOCATE) ALL/;

/** As the values of a query, says that it is a COMMIT. */
export const COMMITS: readonly never[] = Object.freeze([]);

/** A pg client on which the library's statements travel with the next query, at no round trip. */
export class PipeliningClient extends pg.Client {
  /** pg's own: false while a query is under way, and for a moment after one has failed. */
  declare readonly readyForQuery: boolean;

  /** Whether it has a cursor open, which goes on only as its reader does. */
  isStreaming = false;

  private ahead: Passenger[] = [];
  private behind: Passenger[] = [];
  private readonly prepared = new Set<string>();
  private status: Status = null;

  constructor(config: pg.ClientConfig) {
    super(config);
    this.connection.on('commandComplete', ({ text }: { text: string }) => {
      if (UNPREPARES.test(text)) this.prepared.clear();
    });
    this.connection.on('readyForQuery', ({ status }: { status: Status }) => {
      this.status = status;
      this.isStreaming = false;
    });
    this.connection.on('portalSuspended', () => (this.isStreaming = true));
    const query = this.query.bind(this) as (...args: unknown[]) => unknown;
    const send = (config: string | pg.QueryConfig, values: unknown, callback: unknown): unknown => {
      if (this.ahead.length + this.behind.length === 0) return query(config, values, callback);
      if (
        values === COMMITS ||
        (typeof values !== 'function' && !callback && isTypeOrmsCommit(config))
      ) {
        return this.sendWith(query, config, undefined, this.behind.splice(0));
      }
      if (this.ahead.length === 0) return query(config, values, callback);
      const whole = typeof config === 'string' ? { text: config, values } : config;
      if (this.takesPassengers(whole) && !callback && (!values || whole !== config)) {
        return this.sendWith(query, config, values);
      }
      // If they fail, so does the query: it finds its transaction aborted, or the connection gone.
      this.sendWith(query, '').catch(() => undefined);
      return query(config, values, callback);
    };
    // pg serialises values halfway through writing a request, and so after the deferred statements.
    this.query = ((config: string | pg.QueryConfig, values?: unknown, callback?: unknown) => {
      try {
        if (hasValues(config)) config = withValues(config, serialised(config.values));
        if (Array.isArray(values)) values = serialised(values);
      } catch (error) {
        const done = [callback, values, Reflect.get(Object(config) as object, 'callback')].find(
          (it): it is () => void => typeof it === 'function',
        );
        return done ? process.nextTick(done, error) : Promise.reject(error as Error);
      }
      return send(config, values, callback);
    }) as pg.Client['query'];
  }

  /** pg has this only in its latest versions. */
  override getTransactionStatus(): Status {
    return this.status;
  }

  /**
   * Sends a statement that opens a transaction, or belongs in one, ahead of the next query. If it
   * fails, that query does not run, and fails in its place.
   */
  defer(...passenger: Passenger): void {
    this.ahead.push(passenger);
  }

  /** Sends a statement right behind the next COMMIT. It may fail unseen. */
  deferPastCommit(...passenger: Passenger): void {
    this.behind.push(passenger);
  }

  dropDeferred(): void {
    this.ahead.length = this.behind.length = 0;
  }

  private sendWith(
    query: (query: pg.Submittable) => unknown,
    config: string | pg.QueryConfig,
    values?: unknown,
    behind: Passenger[] = [],
  ): Promise<pg.QueryResult> {
    const { ahead, prepared } = this;
    this.ahead = [];
    return new Promise((resolve, reject) => {
      const done = (error: Error | null, result: pg.QueryResult, completed: number): void => {
        if (!error) return resolve(result);
        // The transaction never began, so a query that waits behind this one would commit by itself.
        if (completed === 0 && this.getTransactionStatus() === 'I')
          this.connection.stream.destroy();
        reject(error);
      };
      query(new PipelinedQuery(config, values, { ahead, behind, prepared, done }));
    });
  }

  private takesPassengers(config: { name?: string; text?: string; values?: unknown }): boolean {
    if ('submit' in config || 'rows' in config || 'callback' in config) return false;
    // pg would take a passenger's reply for the news that this one is prepared.
    const { parsedStatements } = this.connection as unknown as { parsedStatements: object };
    if (config.name && !(config.name in parsedStatements)) return false;
    // Text with no values may hold several statements, which only pg's simple protocol can send.
    return Array.isArray(config.values) && config.values.length > 0;
  }
}

/** A cursor, which has `submit`, writes its values by itself. */
function hasValues(config: unknown): config is { text: string; values: unknown[] } {
  const { values, submit } = Object(config) as { values?: unknown; submit?: unknown };
  return Array.isArray(values) && !submit;
}

function withValues(config: pg.QueryConfig, values: unknown[]): pg.QueryConfig {
  if (values === config.values) return config;
  if (Object.getPrototypeOf(config) === Object.prototype) return { ...config, values };
  // A tagged template's `text` may be a getter of its class. To become a prototype is slow, though.
  const value = { value: values, writable: true, enumerable: true, configurable: true };
  return Object.create(config, { values: value }) as pg.QueryConfig;
}

/** The same array if none of its values can fail, as with `COMMITS`. */
function serialised(values: unknown[]): unknown[] {
  const mayFail = values.some((value) => typeof value === 'object' && value !== null);
  return mayFail ? values.map((value) => utils.prepareValue(value)) : values;
}

/** TypeORM sends the COMMIT of a transaction that is no job's, so only its text can tell. */
function isTypeOrmsCommit(config: unknown): boolean {
  return typeof config === 'string' && /^COMMIT[^;]*$/.test(config);
}
