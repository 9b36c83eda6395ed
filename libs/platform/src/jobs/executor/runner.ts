import { setTimeout } from 'node:timers/promises';
import { faultOf } from '../../database/faults.js';
import type { StatementPool } from '../../database/statement-pool.js';
import { backoffDelay } from '../../util/backoff.js';
import { inSeconds } from '../../util/duration.js';
import { describeError } from '../../util/errors.js';
import {
  JobLostError,
  JobTimeoutError,
  PartlyDone,
  PermanentError,
  RetryLater,
  StoppedAtCheckpoint,
} from '../errors.js';
import type { Handler, Handlers } from '../handlers.js';
import { namesOf, type Job } from '../job.js';
import { jobExists } from '../sql/finish-jobs.js';
import { loadJobs, readGroups } from '../sql/read-groups.js';
import { admitJob, readRefused } from '../sql/refused-jobs.js';
import { supersedeJobs } from '../sql/supersede-jobs.js';
import { Attempt, type Failed } from './attempt.js';
import type { Connections } from './connections.js';
import { CRASHES_ALONE, killsItsProcess, type CrashGuard } from './crash-guard.js';
import { jobsOf, type Batch, type Slice } from './group.js';
import { judge, split, type Outcome } from './outcome.js';
import type { Reporter } from './reporter.js';
import type { LoopStalls } from '../../execution/loop-stalls.js';

const MAX_RERUNS = 20;
const AFTER_CONFLICT = { initialMs: 10, maxMs: 500 };
const AFTER_OUTAGE = '1s';
/** A failure may be a stall's doing if the event loop stood still for this much of the call. */
const STALLED_SHARE = 0.25;

/** One call of a handler, and the jobs that it covers. */
export interface Run {
  readonly handler: Handler;
  readonly batch: Batch;
  readonly attempt: Attempt;
  /** Tells the type's limit that the jobs begin. */
  readonly onCall?: () => void;
}

/** Calls a handler, and says what became of each group in its batch. It changes no group. */
export class Runner {
  constructor(
    private readonly pool: StatementPool,
    private readonly connections: Connections,
    private readonly guard: CrashGuard,
    private readonly reporter: Reporter,
    private readonly handlers: Handlers,
    private readonly stalls: LoopStalls,
  ) {}

  newRun(handler: Handler, batch: Batch, onCall: Run['onCall'], mayGoOn: () => boolean): Run {
    const { jobs, unshared } = batch[0] as Slice;
    // A job that has failed is likely to fail again, and would cost its neighbours a second run.
    const mayShare = handler.policy.commit === 'shared' && !unshared && jobs[0]?.attempts === 0;
    const { handlers, connections, stalls } = this;
    const attempt = new Attempt(handler, handlers, connections, stalls, mayShare, mayGoOn);
    return { handler, batch, attempt, onCall };
  }

  /** Each group is in one of the outcomes. Rejects if the library itself fails. */
  run(run: Run): Promise<Outcome[]> {
    const { handler, batch } = run;
    const jobs = jobsOf(batch);
    if (jobs[0]?.refused) return this.readmit(run, jobs[0]);
    if (handler.policy.keep === 'latest') return this.runLatest(run);
    const isReady = !this.guard.watches(handler, batch) && jobs.every((job) => job.loaded);
    return isReady ? this.call(run, jobs, false) : this.prepareAndCall(run);
  }

  /** The lane has given it a batch of its own. Once admitted, it is read again like any job. */
  private async readmit(run: Run, job: Job): Promise<Outcome[]> {
    const { batch } = run;
    const stored = await readRefused(this.pool, job);
    if (!stored) return [{ kind: 'changed', batch }];
    let payload: string | undefined;
    try {
      payload = await this.handlers.readmit({ ...job, meta: stored.meta }, stored.value);
    } catch (error) {
      return blame(run, error);
    }
    if (payload === undefined) return [{ kind: 'handled', batch }];
    await admitJob(this.pool, job, payload);
    return [{ kind: 'changed', batch }];
  }

  /** Done once for each turn, so a group that is fed faster than it runs still gets to run. */
  private async runLatest(run: Run): Promise<Outcome[]> {
    const { handler } = run;
    const behind = run.batch.filter(({ group }) => group.more || group.jobs.length > 1);
    if (behind.length === 0) return this.prepareAndCall(run);
    await supersedeJobs(this.pool, namesOf(handler), jobsOf(behind));
    const groups = behind.map((slice) => slice.group);
    const heads = await readGroups(this.pool, groups, {
      depth: 1,
      type: handler.type,
      renamed: this.handlers.renamed,
    });
    const headsOf = new Map(groups.map((group, index) => [group, heads[index]]));

    const batch: Batch = [];
    const others: Batch = [];
    for (const slice of run.batch) {
      const jobs = headsOf.get(slice.group) ?? slice.jobs;
      // Another type's job or a refused message may stand before the newest. Then it is its turn.
      (jobs[0]?.type === handler.type && !jobs[0].refused ? batch : others).push({
        ...slice,
        jobs,
      });
    }
    const outcomes = batch.length > 0 ? await this.prepareAndCall({ ...run, batch }) : [];
    return [...outcomes, { kind: 'changed', batch: others }];
  }

  private async prepareAndCall(run: Run): Promise<Outcome[]> {
    const { handler, batch } = run;
    const read = jobsOf(batch);
    const watched = this.guard.watches(handler, batch);
    if (watched) this.guard.discountOwnStarts(read);
    const jobs = read.every((job) => job.loaded) ? read : await loadJobs(this.pool, read);
    if (!jobs?.[0]) return [{ kind: 'changed', batch }];
    if (watched && killsItsProcess(jobs[0])) {
      const error = `The process died, or lost its leases to a blocked event loop, ${CRASHES_ALONE} times with only this job running`;
      return blame(run, new PermanentError(error));
    }
    if (watched) await this.guard.recordStart(jobs);
    return this.call(run, jobs, watched);
  }

  private async call(begun: Run, jobs: Job[], watched: boolean): Promise<Outcome[]> {
    const { handler, batch, attempt } = begun;
    begun.onCall?.();
    const { stalls } = this;
    const calledAt = performance.now();
    const called = attempt.run(jobs);
    stalls.charge(jobs, calledAt);
    const failure = await called;
    const endedAt = performance.now();
    this.reporter.called(handler.type, endedAt - calledAt);

    const state = attempt.transactionState;
    if (state === 'committed') {
      if (failure) this.reporter.failedAfterCommit(jobs, failure.error);
      return [{ kind: 'committed', batch }];
    }
    if (!failure) return [{ kind: 'handled', batch }];
    if (state === 'committing' && !(await jobExists(this.pool, jobs[0] as Job))) {
      return [{ kind: 'changed', batch }];
    }
    const { error } = failure;
    if (error instanceof StoppedAtCheckpoint) {
      if (watched) await this.guard[attempt.isHarmless ? 'clear' : 'recordSurvival'](jobs);
      return [{ kind: 'changed', batch }];
    }
    const run = sinceCheckpoint(begun);
    const { startedAt, stalledBefore } = attempt;
    const stalledMs = stalls.totalMs(endedAt) - stalledBefore;
    const isCulprit = stalls.isCausedBy(jobs);
    const wasStalled = stalledMs >= (endedAt - startedAt) * STALLED_SHARE && stalledMs > 0;
    const countsAsCrash = error instanceof JobLostError && (isCulprit || wasStalled);
    if (watched && !countsAsCrash) await this.guard.recordSurvival(jobs);
    // Other code's block of the event loop is not the job's fault. The handler that blocks gets no excuse.
    const excused = await excuse(run, failure, wasStalled && !isCulprit);
    if (excused) return excused;
    const outcomes = blame(run, error);
    if (!isCulprit && !wasStalled) return outcomes;
    const who = isCulprit ? 'The handler blocked the event loop' : 'The event loop was blocked';
    return outcomes.map((it) => withCause(it, `${who} for ${inSeconds(stalledMs)}`));
  }
}

/** A rerun must read the cursor again, and progress gives a job its attempts and reruns back. */
function sinceCheckpoint(run: Run): Run {
  const { checkpoints } = run.attempt;
  if (!checkpoints) return run;
  const { group, jobs } = run.batch[0] as Slice;
  const head = Object.assign(jobs[0] as Job, { loaded: false });
  if (!checkpoints.hasMoved) return run;
  Object.assign(head, { attempts: 0, starts: 0 });
  return { ...run, batch: [{ group, jobs }] };
}

/** An outage, a conflict or a neighbour's trouble uses no attempt, and splits no batch. */
async function excuse(
  run: Run,
  failed: Failed,
  wasHeldUp: boolean,
): Promise<Outcome[] | undefined> {
  const { batch } = run;
  const { error } = failed;
  if (error instanceof JobLostError) return undefined;
  if (failed.isBlameless) {
    const parts = [batch.map((slice) => ({ ...slice, unshared: true }))];
    return [{ kind: 'rerun', batch, parts, cause: 'unshared' }];
  }
  if (error instanceof RetryLater) return undefined;
  const fault = faultOf(error);
  const outage = (await failed.outage) ?? (fault === 'outage' ? error : undefined);
  if (outage) {
    // A job that ends its own connection each time looks the same, so it waits until it is skipped.
    const reason = `Postgres is unavailable: ${describeError(outage)}`;
    return [judged(run, new RetryLater(AFTER_OUTAGE, reason), true)];
  }
  const reruns = (batch[0]?.reruns ?? 0) + 1;
  // After a stall, a timeout fires before the reply that it waits for has been read. Only the job's
  // own allows for that.
  const isOwn = [PermanentError, PartlyDone, JobTimeoutError].some((it) => error instanceof it);
  const cause = fault === 'conflict' ? fault : wasHeldUp && !isOwn && 'stalled';
  if (!cause || reruns > MAX_RERUNS) return undefined;
  // In its slot, so that fewer calls compete for the same rows.
  await setTimeout(backoffDelay(AFTER_CONFLICT, reruns));
  const parts = [batch.map((slice) => ({ ...slice, reruns, unshared: true }))];
  return [{ kind: 'rerun', batch, parts, cause }];
}

/** What the handler's own error means for its jobs. */
function blame(run: Run, error: unknown): Outcome[] {
  const { batch } = run;
  if (error instanceof PartlyDone) {
    const done = batch.filter(({ group }) => !error.groups.has(group.group));
    const left = batch.filter(({ group }) => error.groups.has(group.group));
    const rest = blame({ ...run, batch: left }, error.cause);
    return [{ kind: 'handled', batch: done }, ...rest];
  }
  if (error instanceof JobLostError) return [{ kind: 'lost', batch }];
  if (jobsOf(batch).length === 1 || error instanceof RetryLater) return [judged(run, error, false)];
  const parts = split(batch, error instanceof JobTimeoutError);
  return [{ kind: 'rerun', batch, parts, cause: 'split' }];
}

function withCause(outcome: Outcome, cause: string): Outcome {
  if (outcome.kind !== 'failed') return outcome;
  const verdicts = outcome.verdicts.map((it) => ({ ...it, error: `${cause}. ${it.error}` }));
  return { ...outcome, verdicts };
}

function judged({ handler, batch }: Run, error: unknown, isOutage: boolean): Outcome {
  const verdicts = batch.map((slice) => judge(slice.jobs[0] as Job, error, handler.policy));
  return { kind: 'failed', batch, verdicts, error, isOutage };
}
