import { Logger } from '@nestjs/common';
import type { Counter, Histogram } from 'prom-client';
import { logFieldsOf, type LogFields } from '../../observability/logger.js';
import type { Metrics } from '../../observability/metrics.js';
import { traceIdOf } from '../../observability/tracing.js';
import { describeError } from '../../util/errors.js';
import { JobTimeoutError, PermanentError } from '../errors.js';
import { contextOf, metaOf, type Job } from '../job.js';
import type { RerunCause, Verdict } from './outcome.js';

/** In an outage every group waits for the same reason, over and over. */
const REPEAT_AFTER_MS = 10_000;

type Label = 'done' | 'lost' | RerunCause | Verdict['result'];

/** Logs and counts what becomes of jobs. */
export class Reporter {
  private readonly logger = new Logger('Jobs');
  private readonly outcomes: Counter<'type' | 'outcome'>;
  private readonly durations: Histogram<'type'>;
  private readonly lastLogged = new Map<string, number>();

  constructor(
    metrics: Metrics,
    /** With no leases left the instance is stopping, or has already said that Postgres is gone. */
    private readonly hasLeases: () => boolean,
  ) {
    this.outcomes = metrics.counter('jobs_total', 'Job runs, by outcome', ['type', 'outcome']);
    this.durations = metrics.timer('job_duration_seconds', 'Time in one call of a handler', [
      'type',
    ]);
  }

  called(type: string, millis: number): void {
    this.durations.observe({ type }, millis / 1000);
  }

  count(type: string, outcome: Label, jobs: number): void {
    this.outcomes.inc({ type, outcome }, jobs);
  }

  failed({ job, error, attempts, next, result: outcome }: Verdict, thrown: unknown): void {
    this.count(job.type, outcome, 1);
    // The job's span has ended by now, so its trace is named here.
    const fields = { ...fieldsOf([job]), traceId: traceIdOf(metaOf(job).traceparent) };
    const frames = framesOf(thrown);
    if (outcome === 'blocked') this.logger.error(`Group blocked: ${error}${frames}`, fields);
    else if (outcome === 'dead') this.logger.error(`Dead-lettered: ${error}${frames}`, fields);
    else if (outcome === 'retried') {
      const cause = attempts === 1 ? error + frames : error;
      this.logger.warn(`Attempt ${attempts} failed, retrying in ${next} ms: ${cause}`, fields);
    } else if (this.isNews(`waiting ${job.type}`)) this.logger.warn(`Waiting: ${error}`, fields);
  }

  /** One of the library's own statements met an outage. */
  outage(error: unknown): void {
    if (!this.hasLeases() || !this.isNews('outage')) return;
    this.logger.warn(`${describeError(error)}; retrying`);
  }

  bug(error: unknown, fields: LogFields): void {
    if (!this.hasLeases()) return;
    const stack = error instanceof Error ? error.stack : describeError(error);
    this.logger.error(`A bug in the job runner, and not an outage of Postgres: ${stack}`, fields);
  }

  failedAfterCommit(jobs: Job[], error: unknown): void {
    const message = `The job is done, but its handler failed after the commit`;
    this.logger.error(`${message}: ${describeError(error)}`, fieldsOf(jobs));
  }

  private isNews(subject: string): boolean {
    const now = performance.now();
    if (now - (this.lastLogged.get(subject) ?? -Infinity) < REPEAT_AFTER_MS) return false;
    this.lastLogged.set(subject, now);
    return true;
  }
}

function fieldsOf(jobs: Job[]): LogFields {
  return logFieldsOf(contextOf(jobs), jobs);
}

/** Where an unforeseen error was thrown, as lines to follow its message. */
function framesOf(thrown: unknown): string {
  if (thrown instanceof PermanentError || thrown instanceof JobTimeoutError) return '';
  const stack = thrown instanceof Error ? String(thrown.stack) : '';
  return stack.match(/\n {4}at .*/g)?.join('') ?? '';
}
