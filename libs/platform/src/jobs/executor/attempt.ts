import type { Borrower } from '../../execution/borrower.js';
import { execution } from '../../execution/execution.js';
import type { LoopStalls } from '../../execution/loop-stalls.js';
import { inSpans, isTracing } from '../../observability/tracing.js';
import { formatMillis } from '../../util/duration.js';
import { JobTimeoutError, StoppedAtCheckpoint } from '../errors.js';
import type { Handler, Handlers } from '../handlers.js';
import type { JobScope, TransactionArgs } from '../job-context.js';
import { contextOf, NO_TENANT, type Job } from '../job.js';
import { spanStartOf } from '../span-start.js';
import { firingAmong } from '../timers.js';
import { AttemptCheckpoints, type CheckpointedCall } from './checkpoints.js';
import type { Connections } from './connections.js';
import { JobTransaction, type TransactionOptions } from './job-transaction.js';
import type { Caller, Claim } from './lending/claim.js';

/** How often, at most, a call that waits for a connection is checked for its timeout. */
const RECHECK_MS = 100;

/** Wrapped, because anything can be thrown, even `undefined`. */
export interface Failed {
  error: unknown;
  /** What Postgres had done to the call by then. */
  outage?: Borrower['outage'];
  /** Whether it may be the doing of the jobs that it shared a commit with. */
  isBlameless?: boolean;
}

interface Opened {
  transaction: JobTransaction;
  result: Promise<unknown>;
  /** A checkpoint is here until it has committed, and for good if it fails. */
  isCheckpoint: boolean;
}

/** One call of a handler. It ends when the handler does or when it is aborted, whichever is first. */
export class Attempt implements JobScope, Caller, CheckpointedCall {
  checkpoints: AttemptCheckpoints | undefined;
  /** When the call began or took its last checkpoint, and how long the loop had stalled by then. */
  startedAt = 0;
  stalledBefore = 0;

  private readonly claim: Claim;
  private jobs: Job[] = [];
  private opened: Opened | undefined;
  private controller: AbortController | undefined;
  private reason: Error | undefined;
  private resolve: ((failure: Failed | undefined) => void) | undefined;
  private timer: NodeJS.Timeout | undefined;
  private waitedBefore = 0;
  private ended = false;

  constructor(
    private readonly handler: Handler,
    private readonly handlers: Handlers,
    private readonly connections: Connections,
    private readonly stalls: LoopStalls,
    private readonly mayShare: boolean,
    /** Asked after each checkpoint. */
    private readonly mayGoOn: () => boolean,
  ) {
    this.claim = connections.claimFor(handler.type, this);
  }

  get canGiveWay(): boolean {
    return !this.ended && (this.opened?.transaction.state ?? 'open') === 'open';
  }

  get isHarmless(): boolean {
    return this.checkpoints?.isHarmless(this.handler.policy.timeoutMs) ?? false;
  }

  /** Of the transaction in which the job ends. */
  get transactionState(): JobTransaction['state'] | undefined {
    return this.opened?.isCheckpoint ? undefined : this.opened?.transaction.state;
  }

  // Made on demand, because it costs more than the rest of a simple job.
  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.reason) this.controller.abort(this.reason);
    return this.controller.signal;
  }

  transaction<T>(...args: TransactionArgs<T>): Promise<T> {
    return this.open(args, this.checkpoints && (() => null));
  }

  commitPart<T>(args: TransactionArgs<T>, cursor: () => string, onCommit: () => void): Promise<T> {
    return this.open(args, cursor, () => {
      onCommit();
      this.opened = undefined;
      this.startClock();
      if (!this.mayGoOn()) this.abort(new StoppedAtCheckpoint());
      if (this.reason) throw this.reason;
    });
  }

  abort(reason: Error): void {
    if (this.reason || this.ended) return;
    this.reason = reason;
    this.opened?.transaction.abort(reason);
    this.claim.abort(reason);
    this.end({ error: reason });
    this.controller?.abort(reason);
  }

  /** Resolves with the failure, if there was one. */
  run(jobs: Job[]): Promise<Failed | undefined> {
    this.startClock();
    if (this.reason) return Promise.resolve({ error: this.reason });
    this.jobs = jobs;
    this.claim.tenant = jobs[0]?.tenant ?? NO_TENANT;
    const { cursor } = this.handler;
    if (cursor) this.checkpoints = new AttemptCheckpoints(jobs[0] as Job, cursor, this);
    this.timer = setTimeout(checkTimeout, this.handler.policy.timeoutMs, this);
    return new Promise((resolve) => {
      this.resolve = resolve;
      const { history } = this.handler.policy;
      const lateMs = Date.now() - (jobs[0] as Job).createdAt;
      const call = { jobs, firing: firingAmong(jobs), borrower: this.claim, lateMs, history };
      execution.run({ context: contextOf(jobs), call }, () => void this.call());
    });
  }

  /** The time that it has spent waiting for connections, or for the event loop, does not count. */
  checkTimeout(): void {
    const { timeoutMs } = this.handler.policy;
    const stalledMs = this.stalls.totalMs() - this.stalledBefore;
    const waitedMs =
      this.claim.waitedMs - this.waitedBefore + (this.stalls.isCausedBy(this.jobs) ? 0 : stalledMs);
    const leftMs = timeoutMs + waitedMs - (performance.now() - this.startedAt);
    if (leftMs < 1) {
      return this.abort(new JobTimeoutError(`Timed out after ${formatMillis(timeoutMs)}`));
    }
    const leastMs = this.claim.waitingMs > 0 ? RECHECK_MS : 0;
    this.timer = setTimeout(checkTimeout, Math.max(leftMs, leastMs), this);
  }

  private startClock(): void {
    this.startedAt = performance.now();
    this.stalledBefore = this.stalls.totalMs(this.startedAt);
    this.waitedBefore = this.claim.waitedMs;
  }

  private open<T>(
    args: TransactionArgs<T>,
    cursor: TransactionOptions['cursor'],
    afterCheckpoint?: () => void,
  ): Promise<T> {
    const [isolation, work] = args.length === 1 ? [undefined, args[0]] : args;
    const refusal = this.refusal(work);
    if (refusal) return Promise.reject(refusal);
    const options = { isolation, mayShare: this.mayShare, cursor };
    const transaction = new JobTransaction(this.connections, this.claim, this.jobs, options);
    let result = transaction.run(work);
    if (afterCheckpoint) result = result.then((value) => (afterCheckpoint(), value));
    // `call` awaits it, even if the handler forgets to.
    result.catch(() => undefined);
    this.opened = { transaction, result, isCheckpoint: afterCheckpoint !== undefined };
    return result;
  }

  private refusal(work: unknown): Error | undefined {
    if (this.reason) return this.reason;
    if (this.ended) return new Error('The handler has returned: its job is over');
    if (this.opened?.isCheckpoint) {
      return new Error(
        'A checkpoint is still open or has failed. Await each, and let its error through.',
      );
    }
    if (this.opened) {
      const advice = 'Enqueue what must follow the commit, within the first.';
      return new Error(`A job has one transaction, and ends in it. ${advice}`);
    }
    if (typeof work === 'function') return undefined;
    return new TypeError('Call transaction(work) or transaction(isolation, work)');
  }

  private async call(): Promise<void> {
    try {
      await (isTracing() ? this.traced() : this.handler.run(this.jobs, this));
      // A handler that catches its transaction's failure has still not done its job.
      if (this.opened) await this.opened.result;
      this.end();
    } catch (error) {
      // A handler that threw may have left its transaction running.
      if (!this.ended) this.opened?.transaction.abort(new Error('The handler failed'));
      this.end({ error });
    }
  }

  private end(failure?: Failed): void {
    this.ended = true;
    clearTimeout(this.timer);
    this.claim.end();
    const isBlameless = this.opened?.transaction.isBlameless;
    this.resolve?.(failure && { ...failure, outage: this.claim.outage, isBlameless });
  }

  private traced(): Promise<void> {
    const starts = this.jobs.map((job) => spanStartOf(job, this.handlers));
    return inSpans(this.handler.type, starts, () => this.handler.run(this.jobs, this));
  }
}

function checkTimeout(attempt: Attempt): void {
  attempt.checkTimeout();
}
