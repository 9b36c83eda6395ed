import { AsyncLocalStorage } from 'node:async_hooks';
import type { Borrower } from './borrower.js';
import type { Level } from './level.js';
import type { Stamp } from './stamp.js';

/** Text values that follow a piece of work from its request to the last service, by header name. */
export type WorkContext = Readonly<Record<string, string>>;

/** One call of a job's handler. */
export interface Call {
  /** One job, or a batch. They are the cause of all that the call enqueues and publishes. */
  readonly jobs: readonly { id: string; type: string; group: string }[];
  /** Their ids, if one is a timer. It has fired, so setting its key again passes it by. */
  readonly firing: readonly string[];
  readonly borrower: Borrower;
  /** For how long the first of them had been in its group when the call began. */
  readonly lateMs: number;
  /** Whether its type leaves entries in history. */
  readonly history: boolean;
}

/** Which request or job the running code works for. */
export interface Execution {
  readonly context?: WorkContext;
  /** Tells one request from another, which their correlation ids need not. */
  readonly request?: symbol;
  /** The key of an idempotent request, inside its handler. */
  readonly stamp?: Stamp;
  readonly call?: Call;
  /** The id of the one job of a batch that the code works for, where `withContext` has said so. */
  readonly cause?: string;
  /** The `Joinable` of `job.transaction`, inside it. The service's repositories join it. */
  readonly transaction?: object;
  /** The innermost nested transaction, of a job's transaction or of any other. */
  readonly savepoint?: Level;
  /** The `data` that a joined `save` shows its subscribers, apart from those that run beside it. */
  readonly saving?: { readonly runner: object; data: unknown };
}

/** The library's only one, since each AsyncLocalStorage slows every promise. */
export const execution = new AsyncLocalStorage<Execution>();

/** Runs `work` with `changes` laid over the current execution. */
export function within<T>(changes: Execution, work: () => T): T {
  return execution.run({ ...execution.getStore(), ...changes }, work);
}
