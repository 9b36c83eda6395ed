import type { EntityManager } from 'typeorm';
import { contextOfJob, type WorkContext } from '../observability/context.js';
import { contextOf, metaOf, type Job, type MessageSource } from './job.js';

export type IsolationLevel = 'READ COMMITTED' | 'REPEATABLE READ' | 'SERIALIZABLE';

export type Work<T> = (tx: EntityManager) => Promise<T>;

export type TransactionArgs<T> = [work: Work<T>] | [isolation: IsolationLevel, work: Work<T>];

/** Commits a part of one job's work. */
export interface Checkpoints {
  /** What the last checkpoint stored. */
  readonly cursor: unknown;
  take<T>(cursorAfter: (result: T) => unknown, ...args: TransactionArgs<T>): Promise<T>;
}

/** What one call of a handler can do, however many jobs it covers. */
export interface JobScope {
  /** Aborts at the timeout, or when the job moves to another instance. Pass it to `fetch`. */
  readonly signal: AbortSignal;
  transaction<T>(...args: TransactionArgs<T>): Promise<T>;
  /** For a type that has a cursor. */
  readonly checkpoints?: Checkpoints;
}

/** What a handler can know about a job, besides its payload. */
export class JobInfo {
  readonly #job: Job;

  constructor(job: Job) {
    this.#job = job;
  }

  /** The same on every attempt, so it serves as an idempotency key for outside calls. */
  get id(): string {
    return this.#job.id;
  }

  /** The name of the job's type. For a message it is `message:<topic>`. */
  get type(): string {
    return this.#job.type;
  }

  /** The job's group, or its hash if it is over 200 bytes long or holds a NUL. */
  get group(): string {
    return this.#job.group;
  }

  /** The number of this attempt, starting at 1. */
  get attempt(): number {
    return this.#job.attempts + 1;
  }

  /** The correlation id and the propagated headers of the request or message that led to the job. */
  get context(): WorkContext {
    return contextOfJob(this.#job.id, contextOf([this.#job]));
  }

  /**
   * The key of the job's message, which is all that a tombstone has. It throws if there is no such
   * key, or if it is not text.
   *
   * @example
   * const latest = new Map(batch.jobs.map((job, at) => [job.key, products[at]]));
   */
  get key(): string {
    const { source } = this;
    if (typeof source?.key === 'string') return source.key;
    if (!source) throw new TypeError(`Job "${this.type}" is no message, so it has no key`);
    const problem = source.key ? 'a key that is not text: read "source.key"' : 'no key';
    throw new TypeError(
      `The message at offset ${source.offset} of "${source.topic}" has ${problem}`,
    );
  }

  /** The topic, offset, key and headers, if the job was made from a message. */
  get source(): MessageSource | undefined {
    return metaOf(this.#job).source;
  }
}

/** The `@Ctx()` of a handler that takes one payload. `Cursor` is the type of its checkpoints' cursor. */
export class JobContext<Cursor = unknown> extends JobInfo {
  readonly #scope: JobScope;

  constructor(job: Job, scope: JobScope) {
    super(job);
    this.#scope = scope;
  }

  /** Aborts at the timeout, and when the job moves to another instance. Pass it to `fetch`. */
  get signal(): AbortSignal {
    return this.#scope.signal;
  }

  /**
   * Opens the one transaction in which the job ends. What you write, enqueue and publish in it,
   * through `tx` or an injected repository, happens exactly once. Make slow calls before it, and do
   * nothing that matters after it.
   *
   * @example
   * await job.transaction((tx) => tx.update(Order, orderId, { status: 'PAID' }));
   */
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

  /** What the job's last checkpoint stored, in this attempt or an earlier one. At first it is undefined. */
  get cursor(): Cursor | undefined {
    return this.#checkpoints().cursor as Cursor | undefined;
  }

  /**
   * Commits `work` and `cursor` together, and the job goes on. Its timeout and its attempts count from
   * here. When the job must move or pause, this rejects after the commit: let that error through.
   *
   * @example
   * for (let page = job.cursor ?? 0; page < pages; page++) {
   *   await job.checkpoint(page + 1, (tx) => write(tx, page));
   * }
   */
  checkpoint<T = void>(cursor: Cursor, work?: Work<T>): Promise<T>;
  /** The same at an isolation level. After a conflict, the handler is called again. */
  checkpoint<T>(cursor: Cursor, isolation: IsolationLevel, work: Work<T>): Promise<T>;
  checkpoint<T>(cursor: Cursor, first?: IsolationLevel | Work<T>, second?: Work<T>): Promise<T> {
    const nothing = (): Promise<unknown> => Promise.resolve();
    const args = (second ? [first, second] : [first ?? nothing]) as TransactionArgs<T>;
    return this.#checkpoints().take(() => cursor, ...args);
  }

  #checkpoints(): Checkpoints {
    if (this.#scope.checkpoints) return this.#scope.checkpoints;
    const advice = this.source ? 'Enqueue a job whose definition has' : 'Give its definition';
    throw new TypeError(
      `"${this.type}" takes no checkpoints. ${advice} a "cursor", such as z.int().`,
    );
  }
}

/** The `@Ctx()` of a batch handler. All of its jobs end in the one transaction. */
export class BatchContext {
  /** The job of each payload, in the same order. */
  readonly jobs: JobInfo[];
  readonly #scope: JobScope;

  constructor(jobs: Job[], scope: JobScope) {
    this.jobs = jobs.map((job) => new JobInfo(job));
    this.#scope = scope;
  }

  /** Aborts at the timeout, and when the jobs move to another instance. Pass it to `fetch`. */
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
