import pg from 'pg';

export interface Statement {
  /** With one, it is prepared once for each connection. */
  name?: string;
  text: string;
}

/** A statement of the library's whose rows nobody reads, with its values ready for the wire. */
export type Passenger = [statement: Statement, values?: (string | Buffer | null)[]];

/** What this file uses of pg's query class beyond its types. */
interface StockQuery extends pg.Submittable {
  requiresPreparation(): boolean;
  prepare(wire: pg.Connection): void;
  _getRows(wire: pg.Connection): void;
  handleDataRow(row: unknown): void;
  handleCommandComplete(message: unknown, wire: pg.Connection): void;
  handleError(error: Error, wire: pg.Connection): void;
  handleReadyForQuery(wire: pg.Connection): void;
}

const StockQuery = pg.Query as unknown as new (
  config: string | object,
  values: unknown,
  callback: unknown,
) => StockQuery;

export interface Pipeline {
  /** If one of these fails, Postgres skips the rest, and the query fails with that error. */
  ahead: Passenger[];
  /** The query has succeeded whatever becomes of these. */
  behind: Passenger[];
  /** The names that the connection has prepared. */
  prepared: Set<string>;
  /** `completed` counts the statements that succeeded. */
  done(error: Error | null, result: pg.QueryResult, completed: number): void;
}

/**
 * A query that takes other statements along, in one write and one reply.
 *
 * pg's own pipeline mode ends each statement with a Sync, so a query would still run, and commit by
 * itself, after a BEGIN that failed. It also refuses the cursors behind TypeORM's `stream()`.
 */
export class PipelinedQuery extends StockQuery {
  private completed = 0;

  constructor(
    config: string | pg.QueryConfig,
    values: unknown,
    private readonly pipeline: Pipeline,
  ) {
    const callback = (error: Error | null, result: pg.QueryResult): void =>
      pipeline.done(error, result, this.completed);
    super(config, values, callback);
  }

  override requiresPreparation(): boolean {
    return true;
  }

  override prepare(wire: pg.Connection): void {
    // Earlier versions of pg write each message by itself.
    wire.stream.cork();
    try {
      for (const passenger of this.pipeline.ahead) this.write(wire, passenger);
      super.prepare(wire);
    } finally {
      wire.stream.uncork();
    }
  }

  override _getRows(wire: pg.Connection): void {
    wire.execute(null, true);
    for (const passenger of this.pipeline.behind) this.write(wire, passenger);
    wire.sync();
  }

  override handleDataRow(row: unknown): void {
    if (this.completed === this.pipeline.ahead.length) super.handleDataRow(row);
  }

  override handleCommandComplete(message: unknown, wire: pg.Connection): void {
    const { ahead, behind, prepared } = this.pipeline;
    const at = this.completed++;
    if (at === ahead.length) return super.handleCommandComplete(message, wire);
    const name = (ahead[at] ?? behind[at - ahead.length - 1])?.[0].name;
    if (name) prepared.add(name);
  }

  override handleError(error: Error, wire: pg.Connection): void {
    const { ahead, behind } = this.pipeline;
    if (behind.length > 0 && this.completed > ahead.length) super.handleReadyForQuery(wire);
    else super.handleError(error, wire);
  }

  private write(wire: pg.Connection, [{ name = '', text }, values]: Passenger): void {
    if (!this.pipeline.prepared.has(name)) {
      // It may be there all the same: parsed, on an occasion when it then failed.
      if (name) wire.close({ type: 'S', name }, true);
      wire.parse({ name, text, types: [] }, true);
    }
    wire.bind({ statement: name, values: values as string[] }, true);
    wire.execute(null, true);
  }
}
