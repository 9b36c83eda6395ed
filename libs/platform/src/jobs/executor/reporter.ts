import { Logger } from '@nestjs/common';
import type { Counter, Histogram } from 'prom-client';
import type { Metrics } from '../../observability/metrics.js';
import { traceIdOf } from '../../observability/tracing.js';
import { describeError } from '../../util/errors.js';
import { JobTimeoutError, PermanentError } from '../errors.js';
import { metaOf, type Job } from '../job.js';
import type { Failure } from '../sql/fail-jobs.js';
import { fieldsOf } from './attempt.js';
import { outcomeOf, type Outcome } from './verdict.js';

/** Logs and counts what becomes of jobs. */
export class Reporter {
  private readonly logger = new Logger('Jobs');
  private readonly outcomes: Counter<'type' | 'outcome'>;
  private readonly durations: Histogram<'type'>;
  private readonly lastPostponed = new Map<string, number>();

  constructor(metrics: Metrics) {
    this.outcomes = metrics.counter('jobs_total', 'Job runs, by outcome', ['type', 'outcome']);
    this.durations = metrics.timer('job_duration_seconds', 'Time in one call of a handler', [
      'type',
    ]);
  }

  called(type: string, millis: number): void {
    this.durations.observe({ type }, millis / 1000);
  }

  count(type: string, outcome: Outcome, jobs: number): void {
    this.outcomes.inc({ type, outcome }, jobs);
  }

  failed(failure: Failure, thrown: unknown): void {
    const { job, error, attempts, next } = failure;
    const outcome = outcomeOf(failure);
    this.count(job.type, outcome, 1);
    // The job's span has ended by now, so its trace is named here.
    const fields = { ...fieldsOf([job]), traceId: traceIdOf(metaOf(job).traceparent) };
    const frames = framesOf(thrown);
    if (outcome === 'blocked') this.logger.error(`Group blocked: ${error}${frames}`, fields);
    else if (outcome === 'dead') this.logger.error(`Dead-lettered: ${error}${frames}`, fields);
    else if (outcome === 'retried') {
      const cause = attempts === 1 ? error + frames : error;
      this.logger.warn(`Attempt ${attempts} failed, retrying in ${next} ms: ${cause}`, fields);
    } else if (performance.now() - (this.lastPostponed.get(job.type) ?? -Infinity) > 10_000) {
      // In an outage every group of a type waits for the same reason, over and over.
      this.lastPostponed.set(job.type, performance.now());
      this.logger.warn(`Waiting: ${error}`, fields);
    }
  }

  failedAfterCommit(jobs: Job[], error: unknown): void {
    const message = `The job is done, but its handler failed after the commit`;
    this.logger.error(`${message}: ${describeError(error)}`, fieldsOf(jobs));
  }
}

/** Where an unforeseen error was thrown, as lines to follow its message. */
function framesOf(thrown: unknown): string {
  if (thrown instanceof PermanentError || thrown instanceof JobTimeoutError) return '';
  const stack = thrown instanceof Error ? String(thrown.stack) : '';
  return stack.match(/\n {4}at .*/g)?.join('') ?? '';
}
