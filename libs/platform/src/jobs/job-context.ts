import type { EntityManager } from 'typeorm';
import { metaOf, type Job, type MessageSource } from './job.js';

/** What one call of a handler can do, however many jobs it covers. */
export interface JobScope {
  /** Aborts at the timeout, or when the job moves to another instance. Pass it to `fetch`. */
  readonly signal: AbortSignal;
  /** Opens the transaction in which the job ends: what it writes happens exactly once. */
  transaction<T>(work: (tx: EntityManager) => Promise<T>): Promise<T>;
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

  /** The topic, offset, key and headers, if the job was made from a message. */
  get source(): MessageSource | undefined {
    return metaOf(this.#job).source;
  }
}

/** The `@Ctx()` of a handler that takes one payload. */
export class JobContext extends JobInfo implements JobScope {
  readonly #scope: JobScope;

  constructor(job: Job, scope: JobScope) {
    super(job);
    this.#scope = scope;
  }

  get signal(): AbortSignal {
    return this.#scope.signal;
  }

  transaction<T>(work: (tx: EntityManager) => Promise<T>): Promise<T> {
    return this.#scope.transaction(work);
  }
}

/** The `@Ctx()` of a batch handler. All of its jobs end in the one transaction. */
export class BatchContext implements JobScope {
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

  transaction<T>(work: (tx: EntityManager) => Promise<T>): Promise<T> {
    return this.#scope.transaction(work);
  }
}
