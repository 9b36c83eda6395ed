import type { EntityManager } from 'typeorm';
import { NO_CONTEXT, type WorkContext } from '../observability/context.js';
import { contextOf, metaOf, type Job, type MessageSource } from './job.js';

export type IsolationLevel = 'READ COMMITTED' | 'REPEATABLE READ' | 'SERIALIZABLE';

export type Work<T> = (tx: EntityManager) => Promise<T>;

export type TransactionArgs<T> = [work: Work<T>] | [isolation: IsolationLevel, work: Work<T>];

/** What one call of a handler can do, however many jobs it covers. */
export interface JobScope {
  /** Aborts at the timeout, or when the job moves to another instance. Pass it to `fetch`. */
  readonly signal: AbortSignal;
  transaction<T>(...args: TransactionArgs<T>): Promise<T>;
}

export class JobInfo {
  readonly #job: Job;

  constructor(job: Job) {
    this.#job = job;
  }

  /** The same on every attempt, so it serves as an idempotency key for outside calls. */
  get id(): string {
    return this.#job.id;
  }

  get type(): string {
    return this.#job.type;
  }

  get group(): string {
    return this.#job.group;
  }

  /** 1 for the first. */
  get attempt(): number {
    return this.#job.attempts + 1;
  }

  /** The correlation id and the propagated headers of the request or message that led to the job. */
  get context(): WorkContext {
    return contextOf([this.#job]) ?? NO_CONTEXT;
  }

  /** The topic, offset, key and headers, if the job was made from a message. */
  get source(): MessageSource | undefined {
    return metaOf(this.#job).source;
  }
}

/** The `@Ctx()` of a handler that takes one payload. */
export class JobContext extends JobInfo {
  readonly #scope: JobScope;

  constructor(job: Job, scope: JobScope) {
    super(job);
    this.#scope = scope;
  }

  get signal(): AbortSignal {
    return this.#scope.signal;
  }

  /** Opens the transaction in which the job ends: what it writes happens exactly once. */
  transaction<T>(work: Work<T>): Promise<T>;
  /**
   * The same at an isolation level. After a serialization failure or a deadlock, the handler is
   * called again without using an attempt, up to 20 times.
   *
   * @example
   * await job.transaction('SERIALIZABLE', (tx) => this.stock.reserve(tx, order));
   */
  transaction<T>(isolation: IsolationLevel, work: Work<T>): Promise<T>;
  transaction<T>(...args: TransactionArgs<T>): Promise<T> {
    return this.#scope.transaction(...args);
  }
}

/** The `@Ctx()` of a batch handler. All of its jobs end in the one transaction. */
export class BatchContext {
  /** In the order of the payloads. */
  readonly jobs: JobInfo[];
  readonly #scope: JobScope;

  constructor(jobs: Job[], scope: JobScope) {
    this.jobs = jobs.map((job) => new JobInfo(job));
    this.#scope = scope;
  }

  get signal(): AbortSignal {
    return this.#scope.signal;
  }

  /** Opens the transaction in which all of the batch's jobs end. */
  transaction<T>(work: Work<T>): Promise<T>;
  /** The same at an isolation level. After a conflict, the whole batch runs again. */
  transaction<T>(isolation: IsolationLevel, work: Work<T>): Promise<T>;
  transaction<T>(...args: TransactionArgs<T>): Promise<T> {
    return this.#scope.transaction(...args);
  }
}
