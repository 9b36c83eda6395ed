import { EntityManager, type DataSource, type QueryRunner } from 'typeorm';
import { dataSourceOf, setDataSource } from './data-source-of.js';
import { execution, within } from '../../execution/execution.js';
import { Joinable } from './joinable.js';
import { asWhole, Level } from '../../execution/level.js';

type Work<T> = (tx: EntityManager) => Promise<T>;
type Isolation = NonNullable<Parameters<QueryRunner['startTransaction']>[0]>;
type Make = (...args: unknown[]) => object;
type Method = (this: EntityManager, ...args: unknown[]) => Promise<unknown>;

const WEAKEST_FIRST = ['READ UNCOMMITTED', 'READ COMMITTED', 'REPEATABLE READ', 'SERIALIZABLE'];

/** Besides `transaction`, these take a connection by themselves. The rest use a query builder. */
const CONNECTING = ['save', 'remove', 'softRemove', 'recover', 'clear'] as const;

/**
 * Makes a data source, its manager and its repositories use the running job's transaction. The
 * choice is made as each operation starts, so nothing that outlives a job, such as a repository or
 * a query builder, holds on to its transaction. `createQueryRunner()` still takes a connection.
 */
export function joinTransactions(dataSource: DataSource): void {
  // An app may start again on a data source that it keeps.
  if (dataSource.manager instanceof JoiningManager) return;
  // TypeORM's own code asks for a runner as an app does, so it is given a data source of its own.
  const joining = Object.create(dataSource) as DataSource;
  joining.createQueryRunner = (mode) =>
    Joinable.of(dataSource)?.lend() ??
    // A replica may lack what the last job of the group wrote.
    dataSource.createQueryRunner(execution.getStore()?.call ? 'master' : mode);
  // Around what is there, which a package such as typeorm-transactional may have replaced.
  const query = dataSource.query.bind(dataSource);
  dataSource.query = (sql, parameters, runner) => {
    const job = runner ? undefined : Joinable.of(dataSource);
    if (!job) return query(sql, parameters, runner);
    return borrowing(job, (tx) => query(sql, parameters, tx.queryRunner));
  };
  const createBuilder = dataSource.createQueryBuilder.bind(dataSource) as Make;
  dataSource.createQueryBuilder = ((...args: unknown[]) => {
    const builder = createBuilder(...args);
    setDataSource(builder, joining);
    return builder;
  }) as DataSource['createQueryBuilder'];
  dataSource.createEntityManager = (runner) => new JoiningManager(dataSource, runner);
  // Repositories may hold it already.
  Object.setPrototypeOf(dataSource.manager, JoiningManager.prototype);

  // Other jobs would be given rows that have not committed, and may never do so.
  const { queryResultCache: cache } = dataSource;
  if (!cache) return;
  const store = cache.storeInCache.bind(cache);
  cache.storeInCache = async (...args) => {
    if (!Joinable.of(dataSource)?.openRunner) await store(...args);
  };
}

/** The runner whose transaction a manager works in: its own, or else the running job's. */
export function runnerOf(manager: EntityManager): QueryRunner | undefined {
  return manager.queryRunner ?? Joinable.of(dataSourceOf(manager))?.openRunner;
}

class JoiningManager extends EntityManager {
  override transaction<T>(work: Work<T>): Promise<T>;
  override transaction<T>(isolation: Isolation, work: Work<T>): Promise<T>;
  override transaction<T>(first: Isolation | Work<T>, second?: Work<T>): Promise<T> {
    const [isolation, work] = typeof first === 'function' ? [undefined, first] : [first, second];
    if (!work) return super.transaction(first as Work<T>);
    const { queryRunner: runner } = this;
    const job = runner ? undefined : Joinable.of(dataSourceOf(this));
    if (job) return borrowing(job, (tx) => tx.transaction(isolation as Isolation, work));
    if (runner?.isTransactionActive && !runner.isReleased) return nested(runner, isolation, work);
    const whole: Work<T> = (tx) => asWhole(tx.queryRunner as QueryRunner, () => work(tx));
    return isolation ? super.transaction(isolation, whole) : super.transaction(whole);
  }
}

for (const name of CONNECTING) {
  const stock = Reflect.get(EntityManager.prototype, name) as Method;
  const joined: Method = function (...args) {
    const job = this.queryRunner ? undefined : Joinable.of(dataSourceOf(this));
    if (!job) return stock.apply(this, args);
    return borrowing(job, (tx) =>
      withOwnData(tx.queryRunner as QueryRunner, () => stock.apply(tx, args)),
    );
  };
  Reflect.set(JoiningManager.prototype, name, joined);
}

async function borrowing<T>(job: Joinable, work: Work<T>): Promise<T> {
  const runner = job.lend();
  try {
    return await work(runner.manager);
  } finally {
    await runner.release();
  }
}

/** TypeORM puts a save's `data` on its runner, which joined saves share. */
function withOwnData<T>(runner: QueryRunner, work: () => T): T {
  if (Object.getOwnPropertyDescriptor(runner, 'data')?.writable) {
    const shared: { data: unknown } = { data: runner.data };
    const holder = (): typeof shared => {
      const saving = execution.getStore()?.saving;
      return saving?.runner === runner ? saving : shared;
    };
    Object.defineProperty(runner, 'data', {
      get: () => holder().data,
      set(data: unknown) {
        holder().data = data;
      },
    });
  }
  return within({ saving: { runner, data: runner.data } }, work);
}

function nested<T>(runner: QueryRunner, asked: Isolation | undefined, work: Work<T>): Promise<T> {
  return Level.nest(runner, async () => {
    if (asked) await checkIsolation(runner, asked);
    return work(runner.manager);
  });
}

/** A savepoint has its transaction's level, and TypeORM would drop the one asked for in silence. */
async function checkIsolation({ manager }: QueryRunner, asked: Isolation): Promise<void> {
  const [{ level }] = await manager.query<[{ level: string }]>(
    "SELECT upper(current_setting('transaction_isolation')) AS level",
  );
  if (WEAKEST_FIRST.indexOf(asked) <= WEAKEST_FIRST.indexOf(level)) return;
  throw new Error(
    `A nested transaction cannot be ${asked} inside one that is ${level}. ` +
      `Give the level to the outermost, as in job.transaction('${asked}', work).`,
  );
}
