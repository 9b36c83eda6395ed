import { Logger } from '@nestjs/common';
import { AsyncResource } from 'node:async_hooks';
import { backoffDelay } from './backoff.js';
import { describeError } from './errors.js';

const AFTER_FAILURE = { initialMs: 100, maxMs: 2000 };

/**
 * A timer around one step, which returns how long to wait before the next, or `Infinity` to wait for
 * `wake()`. Steps never overlap.
 */
export class Loop {
  /** Why the last step failed, until one succeeds. */
  problem: string | undefined;

  private readonly logger: Logger;
  // Bound here, so that a wake-up from a job does not lend the loop that job's log context.
  private readonly fire = AsyncResource.bind(() => void (this.current = this.run()));
  private started = false;
  private failures = 0;
  private dueAt = Infinity;
  private timer: NodeJS.Timeout | undefined;
  private current: Promise<void> | undefined;

  constructor(
    name: string,
    private readonly step: () => Promise<number>,
  ) {
    this.logger = new Logger(name);
  }

  start(): void {
    this.started = true;
    this.wake();
  }

  /** Brings the next step forward. It never postpones one. */
  wake(inMs = 0): void {
    const dueAt = performance.now() + inMs;
    if (!this.started || dueAt >= this.dueAt) return;
    this.dueAt = dueAt;
    if (this.current) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(this.fire, inMs);
  }

  async stop(): Promise<void> {
    this.started = false;
    clearTimeout(this.timer);
    await this.current;
    this.dueAt = Infinity;
  }

  private async run(): Promise<void> {
    this.dueAt = Infinity;
    const pause = await this.step().then(
      (next) => this.succeeded(next),
      (error: unknown) => this.failed(describeError(error)),
    );
    const next = Math.min(pause, Math.max(0, this.dueAt - performance.now()));
    this.current = undefined;
    this.dueAt = Infinity;
    this.wake(next);
  }

  private succeeded(pause: number): number {
    if (this.problem) this.logger.log('Working again');
    this.problem = undefined;
    this.failures = 0;
    return pause;
  }

  private failed(problem: string): number {
    if (this.started && problem !== this.problem) this.logger.warn(`${problem}; retrying`);
    this.problem = problem;
    return backoffDelay(AFTER_FAILURE, ++this.failures);
  }
}
