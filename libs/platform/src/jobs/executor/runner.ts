import type { StatementPool } from '../../database/library-pool.js';
import { Batcher } from '../../util/batcher.js';
import { JobLostError, JobTimeoutError, PermanentError, RetryLater } from '../errors.js';
import type { Handler } from '../handlers.js';
import type { Job } from '../job.js';
import { failJobs, type Failure } from '../sql/fail-jobs.js';
import { finishJobs, jobExists } from '../sql/finish-jobs.js';
import { loadJobs, readGroups } from '../sql/read-groups.js';
import { supersedeJobs } from '../sql/supersede-jobs.js';
import { Attempt } from './attempt.js';
import { CrashGuard, CRASHES_ALONE, killsItsProcess } from './crash-guard.js';
import { jobsOf, splitBatch, type Batch } from './group.js';
import type { Connections } from './job-transaction.js';
import type { Reporter } from './reporter.js';
import { judge } from './verdict.js';

/** A batch from the moment it gets a slot until its outcome is stored. */
export interface Run {
  readonly handler: Handler;
  readonly batch: Batch;
  readonly attempt: Attempt;
  /** Called when the handler is out of the way, which is before the outcome is stored. */
  freeSlot(): void;
}

/**
 * Runs a batch and stores the outcome. Afterwards each group has either lost the jobs that
 * finished or is marked stale, to be read again: the table always has the last word.
 */
export class Runner {
  private readonly pool: StatementPool;
  private readonly guard: CrashGuard;
  private readonly finisher: Batcher<Job[], Set<string>>;
  private readonly failures: Batcher<Failure[], void>;

  constructor(
    private readonly connections: Connections,
    private readonly reporter: Reporter,
    private readonly onBackoff: (delayMs: number) => void,
  ) {
    this.pool = connections.library;
    this.guard = new CrashGuard(this.pool);
    this.finisher = new Batcher((batches) => finishJobs(this.pool, batches.flat()));
    this.failures = new Batcher((batches) => failJobs(this.pool, batches.flat()));
  }

  newAttempt(handler: Handler): Attempt {
    return new Attempt(handler, this.connections);
  }

  /** Returns the parts to try instead, if the batch failed. Throws only if Postgres does. */
  async run(run: Run): Promise<Batch[] | undefined> {
    const { handler, batch } = run;
    if (handler.policy.keep === 'latest') await this.skipToLatest(run);
    const read = jobsOf(batch);
    const watched = !handler.builtIn && this.guard.watches(batch);
    if (watched) this.guard.discountOwnStarts(read);
    const jobs = read.every((job) => job.loaded) ? read : await loadJobs(this.pool, read);
    if (!jobs?.[0]) return markStale(batch);

    if (!watched) return this.call(run, jobs, watched);
    if (!killsItsProcess(jobs[0]))
      return this.guard.watch(jobs, () => this.call(run, jobs, watched));
    const error = `The process died ${CRASHES_ALONE} times with only this job running`;
    return this.fail(run, jobs, new PermanentError(error));
  }

  private async call(run: Run, jobs: Job[], watched: boolean): Promise<Batch[] | undefined> {
    const { handler, batch, attempt } = run;
    const startedAt = performance.now();
    let failure: { error: unknown } | undefined;
    try {
      await attempt.run(jobs);
    } catch (error) {
      failure = { error };
    }
    this.reporter.called(handler.type, performance.now() - startedAt);
    run.freeSlot();

    if (attempt.transactionState === 'committed') {
      if (failure) this.reporter.failedAfterCommit(jobs, failure.error);
      return this.advance(run);
    }
    if (!failure) return this.advance(run, await this.finisher.add(jobs));
    if (
      attempt.transactionState === 'committing' &&
      !(await jobExists(this.pool, jobs[0] as Job))
    ) {
      return markStale(batch);
    }
    if (watched) await this.guard.recordSurvival(jobs);
    return this.fail(run, jobs, failure.error);
  }

  private advance({ handler, batch }: Run, missed?: Set<string>): undefined {
    for (const { group, jobs } of batch) {
      const lost =
        missed !== undefined && missed.size > 0 && jobs.some((job) => missed.has(job.seq));
      if (lost) group.stale = true;
      else group.jobs.splice(0, jobs.length);
      this.reporter.count(handler.type, lost ? 'lost' : 'done', jobs.length);
    }
    return undefined;
  }

  private async fail(
    { handler, batch }: Run,
    jobs: Job[],
    error: unknown,
  ): Promise<Batch[] | undefined> {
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
      this.reporter.failed(failure);
      if (typeof failure.next === 'number') this.onBackoff(failure.next);
    }
    return markStale(batch);
  }

  /** Done once for each turn, so a group that is fed faster than it runs still gets to run. */
  private async skipToLatest({ handler, batch }: Run): Promise<void> {
    const slices = batch.filter(({ group }) => group.more || group.jobs.length > 1);
    if (slices.length === 0) return;
    await supersedeJobs(this.pool, handler.type, jobsOf(slices));
    const groups = slices.map((slice) => slice.group);
    const heads = await readGroups(this.pool, groups, 1);
    slices.forEach((slice, index) => {
      slice.group.jobs = heads[index] ?? [];
      slice.group.more = true;
      // A job of another type may stand before the newest. Then it is that one's turn.
      slice.jobs = slice.group.jobs.filter((job) => job.type === handler.type);
    });
  }
}

function markStale(batch: Batch): undefined {
  for (const { group } of batch) group.stale = true;
  return undefined;
}
