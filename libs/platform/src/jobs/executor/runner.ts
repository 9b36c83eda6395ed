import { setTimeout } from 'node:timers/promises';
import { faultOf } from '../../database/faults.js';
import type { StatementPool } from '../../database/statement-pool.js';
import { backoffDelay } from '../../util/backoff.js';
import { Batcher } from '../../util/batcher.js';
import { describeError } from '../../util/errors.js';
import {
  JobLostError,
  JobTimeoutError,
  PartlyDone,
  PermanentError,
  RetryLater,
} from '../errors.js';
import type { Handler } from '../handlers.js';
import type { Job } from '../job.js';
import { failJobs, type Failure } from '../sql/fail-jobs.js';
import { finishJobs, jobExists } from '../sql/finish-jobs.js';
import { loadJobs, readGroups } from '../sql/read-groups.js';
import { supersedeJobs } from '../sql/supersede-jobs.js';
import { Attempt, type Failed } from './attempt.js';
import { CrashGuard, CRASHES_ALONE, killsItsProcess } from './crash-guard.js';
import { jobsOf, splitBatch, type Batch, type Slice } from './group.js';
import type { Connections } from './job-transaction.js';
import type { Reporter } from './reporter.js';
import { judge } from './verdict.js';

const NONE: ReadonlySet<string> = new Set();
const MAX_RERUNS = 20;
const AFTER_CONFLICT = { initialMs: 10, maxMs: 500 };
const AFTER_OUTAGE = '1s';

/** One call of a handler, and the jobs that it covers. */
export interface Run {
  readonly handler: Handler;
  readonly batch: Batch;
  readonly attempt: Attempt;
}

/**
 * What is left to do after a run. `stored`: nothing. `handled`: the handler succeeded without a
 * transaction, so its jobs are still to be finished. `outage`: Postgres failed the handler, and
 * would fail the next one too. Otherwise, the parts to try in its place.
 */
export type Remainder = 'stored' | 'handled' | 'outage' | Batch[];

/**
 * Runs a batch and stores the outcome. Afterwards each group has either lost the jobs that
 * finished or is marked stale, to be read again: the table always has the last word.
 */
export class Runner {
  private readonly pool: StatementPool;
  private readonly guard: CrashGuard;
  private readonly failures: Batcher<Failure[], void>;

  constructor(
    private readonly connections: Connections,
    private readonly reporter: Reporter,
    private readonly renamed: ReadonlyMap<string, string>,
    private readonly onBackoff: (delayMs: number) => void,
  ) {
    this.pool = connections.library;
    this.guard = new CrashGuard(this.pool);
    this.failures = new Batcher((batches) => failJobs(this.pool, batches.flat()));
  }

  newAttempt(handler: Handler): Attempt {
    return new Attempt(handler, this.connections);
  }

  /** Rejects if it could not store an outcome. */
  run(run: Run): Promise<Remainder> {
    const { handler, batch } = run;
    const watched = !handler.builtIn && this.guard.watches(batch);
    const jobs = jobsOf(batch);
    const isReady = !watched && handler.policy.keep === 'all' && jobs.every((job) => job.loaded);
    return isReady ? this.call(run, jobs, false) : this.prepareAndCall(run);
  }

  /** Ends the jobs of runs that were `handled`, in one commit. */
  async finish(slices: Slice[]): Promise<void> {
    const jobs = jobsOf(slices);
    this.advance(slices, await finishJobs(this.pool, jobs));
    this.guard.settle(jobs);
  }

  private async prepareAndCall(run: Run): Promise<Remainder> {
    const { handler, batch } = run;
    if (handler.policy.keep === 'latest') await this.skipToLatest(run);
    const read = jobsOf(batch);
    const watched = !handler.builtIn && this.guard.watches(batch);
    if (watched) this.guard.discountOwnStarts(read);
    const jobs = read.every((job) => job.loaded) ? read : await loadJobs(this.pool, read);
    if (!jobs?.[0]) return markStale(batch);
    if (!watched) return this.call(run, jobs, watched);

    if (killsItsProcess(jobs[0])) {
      const error = `The process died ${CRASHES_ALONE} times with only this job running`;
      return this.fail(run, jobs, new PermanentError(error));
    }
    await this.guard.recordStart(jobs);
    const remainder = await this.call(run, jobs, watched);
    if (remainder !== 'handled') this.guard.settle(jobs);
    return remainder;
  }

  private async call(run: Run, jobs: Job[], watched: boolean): Promise<Remainder> {
    const { handler, batch, attempt } = run;
    const startedAt = performance.now();
    const failure = await attempt.run(jobs);
    this.reporter.called(handler.type, performance.now() - startedAt);

    const state = attempt.transactionState;
    if (state === 'committed') {
      if (failure) this.reporter.failedAfterCommit(jobs, failure.error);
      this.advance(batch);
      return 'stored';
    }
    if (!failure) return 'handled';
    if (state === 'committing' && !(await jobExists(this.pool, jobs[0] as Job))) {
      return markStale(batch);
    }
    if (watched) await this.guard.recordSurvival(jobs);
    return this.excuseOrFail(run, jobs, failure);
  }

  /** An outage or a conflict is not the jobs' doing, so it uses no attempt and splits no batch. */
  private async excuseOrFail(run: Run, jobs: Job[], failed: Failed): Promise<Remainder> {
    const { error } = failed;
    if (error instanceof JobLostError || error instanceof RetryLater) {
      return this.fail(run, jobs, error);
    }
    const fault = faultOf(error);
    const outage = (await failed.outage) ?? (fault === 'outage' ? error : undefined);
    if (outage) {
      const reason = `Postgres is unavailable: ${describeError(outage)}`;
      await this.fail(run, jobs, new RetryLater(AFTER_OUTAGE, reason));
      return 'outage';
    }
    const reruns = (run.batch[0]?.reruns ?? 0) + 1;
    if (fault !== 'conflict' || reruns > MAX_RERUNS) return this.fail(run, jobs, error);
    this.reporter.count(run.handler.type, 'conflict', jobs.length);
    // In its slot, so that fewer calls compete for the same rows.
    await setTimeout(backoffDelay(AFTER_CONFLICT, reruns));
    return [run.batch.map((slice) => ({ ...slice, reruns }))];
  }

  /** Moves each group past its finished jobs. `missed` are those that were not ours to end. */
  private advance(slices: Slice[], missed = NONE): void {
    for (const { group, jobs } of slices) {
      const lost = missed.size > 0 && jobs.some((job) => missed.has(job.seq));
      if (lost) group.stale = true;
      else group.jobs.splice(0, jobs.length);
      this.reporter.count(group.type, lost ? 'lost' : 'done', jobs.length);
    }
  }

  private async fail(run: Run, jobs: Job[], error: unknown): Promise<Remainder> {
    const { handler, batch } = run;
    if (error instanceof PartlyDone) {
      const left = batch.filter(({ group }) => error.groups.has(group.group));
      await this.finish(batch.filter(({ group }) => !error.groups.has(group.group)));
      return this.fail({ ...run, batch: left }, jobsOf(left), error.cause);
    }
    if (error instanceof JobLostError) {
      this.reporter.count(handler.type, 'lost', jobs.length);
      return markStale(batch);
    }
    if (jobs.length > 1 && !(error instanceof RetryLater)) {
      this.reporter.count(handler.type, 'split', jobs.length);
      return splitBatch(batch, error instanceof JobTimeoutError);
    }
    const heads = batch.flatMap((slice) => slice.jobs.slice(0, 1));
    const failures = heads.map((head) => judge(head, error, handler.policy));
    await this.failures.add(failures);
    for (const failure of failures) {
      this.reporter.failed(failure, error);
      if (typeof failure.next === 'number') this.onBackoff(failure.next);
    }
    return markStale(batch);
  }

  /** Done once for each turn, so a group that is fed faster than it runs still gets to run. */
  private async skipToLatest({ handler, batch }: Run): Promise<void> {
    const slices = batch.filter(({ group }) => group.more || group.jobs.length > 1);
    if (slices.length === 0) return;
    await supersedeJobs(this.pool, [handler.type, ...(handler.formerNames ?? [])], jobsOf(slices));
    const groups = slices.map((slice) => slice.group);
    const heads = await readGroups(this.pool, groups, 1, this.renamed);
    slices.forEach((slice, index) => {
      slice.group.jobs = heads[index] ?? [];
      slice.group.more = true;
      // A job of another type may stand before the newest. Then it is that one's turn.
      slice.jobs = slice.group.jobs.filter((job) => job.type === handler.type);
    });
  }
}

function markStale(batch: Batch): 'stored' {
  for (const { group } of batch) group.stale = true;
  return 'stored';
}
