import type { EntityManager } from 'typeorm';
import type { EnqueueOptions } from '../jobs/enqueue/jobs.js';
import { JobInfo, type JobScope } from '../jobs/job-context.js';
import type { Job } from '../jobs/job.js';
import {
  timerOf,
  type ProcessDefinition,
  type StateOf,
  type TimerName,
  type TimerPayload,
} from './define-process.js';
import type { ProcessRef } from './process-rows.js';

/** When a timer fires, as `delay` or `at`. With `existing: 'keep'`, one that is set already stays. */
type TimerOptions = Omit<EnqueueOptions, 'key'>;

/** One job of one process, in its transaction. */
export interface Turn extends ProcessRef {
  job: Job;
  scope: JobScope;
}

/** What a step has decided. It is stored when the step returns. */
export interface Draft {
  /** Undefined until the first step sets it. */
  state: unknown;
  ended: boolean;
  /** In order. One with no `options` is cancelled. */
  timers: { name: string; payload?: unknown; options?: TimerOptions }[];
}

/**
 * The `@Ctx()` of a process's step. All that it changes, writes and publishes commits together, once.
 *
 * @example
 * async paid(\@Ctx() step: Step<typeof Checkout>) {
 *   step.state.paid = true;
 *   await this.outbox.publish(step.tx, Shipments, { orderId: step.id });
 *   step.complete();
 * }
 */
export class Step<Process extends ProcessDefinition = ProcessDefinition> {
  readonly #turn: Turn;
  readonly #draft: Draft;

  constructor(turn: Turn, draft: Draft) {
    this.#turn = turn;
    this.#draft = draft;
  }

  /** The process's id. */
  get id(): string {
    return this.#turn.id;
  }

  /** The step's transaction, to write, enqueue and publish through. */
  get tx(): EntityManager {
    return this.#turn.tx;
  }

  /** The job that runs the step: its id, its attempt and the message that it came from. */
  get job(): JobInfo {
    return new JobInfo(this.#turn.job);
  }

  /** Aborts at the timeout, or when the job moves to another instance. */
  get signal(): AbortSignal {
    return this.#turn.scope.signal;
  }

  /** Change it in place, or assign another. A step under `@StartOn` assigns the first. */
  get state(): StateOf<Process> {
    if (this.#draft.state !== undefined) return this.#draft.state as StateOf<Process>;
    const { name } = this.#turn.process;
    throw new TypeError(
      `Process "${name}" has no state yet. Its first step must assign step.state.`,
    );
  }

  set state(state: StateOf<Process>) {
    this.#draft.state = state;
  }

  /**
   * Sets one of the process's timers, in place of the one of that name that it may have.
   *
   * @example
   * step.schedule('expire', {}, { delay: '15m' });
   */
  schedule<Name extends TimerName<Process>>(
    name: Name,
    payload: TimerPayload<Process, Name>,
    options: TimerOptions,
  ): void {
    const { process } = this.#turn;
    timerOf(process, name);
    if (this.#draft.ended) {
      throw new TypeError(`Process "${process.name}" has ended, so it cannot set "${name}"`);
    }
    this.#draft.timers.push({ name, payload, options: { ...options } });
  }

  /**
   * Removes a timer, even one that is already due. It does nothing if the timer is not set.
   *
   * @example
   * step.cancel('expire');
   */
  cancel(name: TimerName<Process>): void {
    timerOf(this.#turn.process, name);
    this.#draft.timers.push({ name });
  }

  /**
   * Ends the process with this step, and cancels its timers. The rest of the method still runs, and
   * the state can be read for as long as `keepFor` says.
   */
  complete(): void {
    this.#draft.ended = true;
  }
}
