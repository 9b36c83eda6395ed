import { faultOf } from '../../database/faults.js';
import type { StatementPool } from '../../database/statement-pool.js';
import { Batcher } from '../../util/batcher.js';
import type { Job } from '../job.js';
import { failJobs } from '../sql/fail-jobs.js';
import { finishJobs } from '../sql/finish-jobs.js';
import type { CrashGuard } from './crash-guard.js';
import { jobsOf, type Batch, type Group, type Slice } from './group.js';
import type { Groups } from './groups.js';
import type { Lane } from './lane.js';
import type { Outcome } from './outcome.js';
import type { Reporter } from './reporter.js';

/** Enough runs to be worth a commit of their own. */
const FULL_FINISH = 250;
const AFTER_BUG_MS = 5000;

type Failed = Extract<Outcome, { kind: 'failed' }>;

interface Unstored<Kind extends Outcome = Outcome> {
  lane: Lane;
  outcome: Kind;
}

/** Applies outcomes: first to the jobs' rows, many in one commit, and then to their groups. */
export class Applier {
  private readonly ends = new Batcher<Unstored, void>((all) => this.storeEnds(all), FULL_FINISH);
  private readonly failures = new Batcher<Unstored<Failed>, void>((all) => this.storeFailures(all));

  constructor(
    private readonly pool: StatementPool,
    private readonly groups: Groups,
    private readonly guard: CrashGuard,
    private readonly reporter: Reporter,
    /** Called when a job has begun to wait for so long. */
    private readonly onBackoff: (delayMs: number) => void,
  ) {}

  apply(lane: Lane, outcome: Outcome): void {
    const { batch } = outcome;
    switch (outcome.kind) {
      case 'committed':
        return this.advance(lane, batch);
      case 'handled':
        return void this.ends.add({ lane, outcome });
      case 'failed':
        if (outcome.isOutage) lane.rest();
        return void this.failures.add({ lane, outcome });
      case 'rerun':
        return this.rerun(lane, outcome);
      case 'lost':
        this.reporter.count(lane.handler.type, 'lost', jobsOf(batch).length);
        return this.drop(batch);
      case 'changed':
        return this.drop(batch);
      case 'broken':
        return this.giveUp(lane, groupsOf(batch), outcome.error);
    }
  }

  /** Resolves once all that was given to `apply` so far is applied. */
  async applied(): Promise<void> {
    await Promise.all([this.ends.written(), this.failures.written()]);
  }

  /** The library failed with these groups in hand. Nothing was stored, so no attempt was used. */
  giveUp(lane: Lane, groups: Group[], error: unknown): void {
    const drop = (): void => groups.forEach((group) => this.groups.drop(group));
    if (faultOf(error)) {
      this.reporter.outage(error);
      lane.rest();
      drop();
    } else {
      this.reporter.bug(error, { jobType: lane.handler.type, group: groups[0]?.group });
      // A bug would strike the same groups again at once. The others need not wait for them.
      setTimeout(drop, AFTER_BUG_MS).unref();
    }
  }

  private async storeEnds(all: Unstored[]): Promise<void> {
    const byLane = new Map<Lane, Batch>();
    const jobs: Job[] = [];
    const places: (string | null)[] = [];
    for (const { lane, outcome } of all) {
      if (!byLane.has(lane)) byLane.set(lane, []);
      for (const slice of outcome.batch) {
        byLane.get(lane)?.push(slice);
        for (const job of slice.jobs) {
          jobs.push(job);
          places.push(lane.handler.sentAs?.(job) ?? null);
        }
      }
    }
    let missed: ReadonlySet<string>;
    try {
      missed = await finishJobs(this.pool, jobs, places);
    } catch (error) {
      return this.giveUpAll(all, error);
    }
    const isMissed = ({ jobs }: Slice): boolean => jobs.some(({ seq }) => missed.has(seq));
    for (const [lane, batch] of byLane) {
      if (missed.size > 0) this.apply(lane, { kind: 'lost', batch: batch.filter(isMissed) });
      this.advance(lane, missed.size > 0 ? batch.filter((slice) => !isMissed(slice)) : batch);
    }
  }

  private async storeFailures(all: Unstored<Failed>[]): Promise<void> {
    try {
      await failJobs(
        this.pool,
        all.flatMap(({ outcome }) => outcome.verdicts),
      );
    } catch (error) {
      return this.giveUpAll(all, error);
    }
    for (const { lane, outcome } of all) {
      if (!outcome.isOutage) lane.recovered();
      for (const verdict of outcome.verdicts) {
        this.reporter.failed(verdict, outcome.error);
        if (typeof verdict.next === 'number') this.onBackoff(verdict.next);
      }
      this.drop(outcome.batch);
    }
  }

  private giveUpAll(all: Unstored[], error: unknown): void {
    for (const { lane, outcome } of all) this.giveUp(lane, groupsOf(outcome.batch), error);
  }

  private advance(lane: Lane, batch: Batch): void {
    lane.recovered();
    this.guard.settle(batch);
    let jobs = 0;
    for (const slice of batch) {
      jobs += slice.jobs.length;
      lane.handler.onEnded?.(slice.jobs);
      this.groups.advance(slice);
    }
    this.reporter.count(lane.handler.type, 'done', jobs);
  }

  private rerun(lane: Lane, { batch, parts, cause }: Extract<Outcome, { kind: 'rerun' }>): void {
    this.guard.settle(batch);
    this.reporter.count(lane.handler.type, cause, jobsOf(batch).length);
    const [only] = batch;
    if (cause === 'split' && only && batch.length === 1) this.groups.keepApart(only.group);
    for (const part of parts) lane.queueRerun(part);
  }

  private drop(batch: Batch): void {
    this.guard.settle(batch);
    for (const { group } of batch) this.groups.drop(group);
  }
}

function groupsOf(batch: Batch): Group[] {
  return batch.map(({ group }) => group);
}
