import { DataSource, QueryFailedError, type DataSourceOptions } from 'typeorm';
import { schemaDifference } from '@app/platform/tooling/database';
import { prerequisites } from './prerequisites.js';
import { CURRENT_DATABASE, type Statement } from './statements.js';

export interface Difference {
  up: Statement[];
  down: Statement[];
  /** Whether the statements can share a transaction. */
  transaction: boolean;
  /** Why Postgres refused the statements, if it did. */
  failure?: string;
  /** Warnings for the user. */
  notes: string[];
}

/** CREATE INDEX CONCURRENTLY in a transaction, and the use of an enum's value in the one that adds it. */
const NEEDS_OWN_TRANSACTION = new Set(['25001', '55P04']);

/** What brings a scratch database in line with the entities. The statements are tried on it. */
export async function difference(options: DataSourceOptions): Promise<Difference> {
  const dataSource = await new DataSource(options).initialize();
  try {
    const needed = await prerequisites(dataSource);
    // The comparison needs them. If one fails, it does so again in the trial, which reports it.
    await tryOut(dataSource, needed.statements);
    const { up, down } = await compare(dataSource);
    if (up.length === 0) return { up, down, transaction: true, notes: [] };

    up.unshift(...needed.statements);
    const trial = await tryOut(dataSource, up);
    const notes = [...needed.notes, ...(trial.transaction ? [] : [OUTSIDE_TRANSACTION])];
    if (trial.failure === undefined) {
      const left = (await compare(dataSource)).up.map(({ query }) => query);
      if (left.length > 0) notes.push([UNSETTLED, ...left].join('\n  '));
      const { failure } = await tryOut(dataSource, down, trial.transaction);
      if (failure) notes.push(`Warning. Its down() fails, so mend it before a revert: ${failure}`);
    }
    const portable = (statements: Statement[]): Statement[] =>
      statements.map((it) => withCurrentDatabase(it, dataSource));
    return { ...trial, up: portable(up), down: portable(down), notes };
  } finally {
    await dataSource.destroy();
  }
}

const OUTSIDE_TRANSACTION =
  'Warning. Postgres runs these statements only outside a transaction, so the migration has ' +
  'transaction = false. If one fails, those before it stay.';

const UNSETTLED =
  'Warning. A difference is left after this migration, so generate another, which will have:';

/** By Postgres's own definitions, so it sees a check or an index that has changed under one name. */
async function compare(dataSource: DataSource): Promise<Pick<Difference, 'up' | 'down'>> {
  const { upQueries, downQueries } = await schemaDifference(dataSource);
  return { up: upQueries as Statement[], down: (downQueries as Statement[]).toReversed() };
}

async function tryOut(
  dataSource: DataSource,
  statements: Statement[],
  transaction = true,
): Promise<Pick<Difference, 'transaction' | 'failure'>> {
  const run = async (db: Pick<DataSource, 'query'>): Promise<void> => {
    for (const { query, parameters } of statements) await db.query(query, parameters);
  };
  try {
    await (transaction ? dataSource.transaction(run) : run(dataSource));
    return { transaction };
  } catch (error) {
    if (!(error instanceof QueryFailedError)) throw error;
    const { code = '' } = error.driverError as { code?: string };
    if (transaction && NEEDS_OWN_TRANSACTION.has(code))
      return tryOut(dataSource, statements, false);
    return { transaction, failure: `${error.message}, in\n  ${error.query}` };
  }
}

function withCurrentDatabase({ query, parameters }: Statement, { driver }: DataSource): Statement {
  // The first parameters say where a row of typeorm_metadata belongs; a later one is the user's.
  const at = query.includes('"database"') ? parameters?.indexOf(driver.database) : undefined;
  return {
    query,
    parameters: parameters?.map((it, index) => (index === at ? CURRENT_DATABASE : it)),
  };
}
