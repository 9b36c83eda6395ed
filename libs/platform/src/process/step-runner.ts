import { Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import type { Counter } from 'prom-client';
import type { Invoke } from '../jobs/decorators.js';
import { Hints } from '../jobs/enqueue/hints.js';
import { Jobs } from '../jobs/enqueue/jobs.js';
import { TransactionBuffers } from '../jobs/enqueue/transaction-buffers.js';
import { RetryLater, UndeliverableError } from '../jobs/errors.js';
import { contextOf, groupRef, type GroupRef, type Job, type NewJob } from '../jobs/job.js';
import { Provenances } from '../jobs/provenance.js';
import { readProvenance } from '../jobs/sql/read-provenance.js';
import { Metrics } from '../observability/metrics.js';
import { toMillis } from '../util/duration.js';
import type { MessageStep } from './decorators.js';
import { decodeState, timerOf } from './define-process.js';
import {
  hasKept,
  insertRow,
  readRow,
  releaseEarly,
  saveRow,
  type ProcessRef,
  type ProcessRow,
} from './process-rows.js';
import { Step, type Draft, type Turn } from './step.js';
import { keepUnnamedFields } from './unnamed-fields.js';

/** A step's method, with its payload filled in. */
type Call = (step: Step) => Promise<void>;

/** The steps that one message could be for. The process's status decides which. */
export type Calls = Partial<Record<MessageStep['kind'], Call>>;

type Message = Omit<NewJob, keyof GroupRef>;

/**
 * Takes a process through one job, in that job's transaction.
 *
 * A message that comes before the start waits as a delayed job, marked `early`. The start moves it
 * to the tail of the group, marked `kept`. Newer messages and timers may be in the group by then, so
 * as long as it holds a kept job, one with no such mark goes to the tail behind it, and is marked too.
 */
@Injectable()
export class StepRunner {
  private readonly untimely: Counter<'process' | 'outcome'>;

  constructor(
    private readonly jobs: Jobs,
    private readonly buffers: TransactionBuffers,
    private readonly hints: Hints,
    private readonly provenances: Provenances,
    metrics: Metrics,
  ) {
    const help =
      'Messages that came before the start, or were dropped as late or as a repeated start';
    this.untimely = metrics.counter('process_messages_total', help, ['process', 'outcome']);
  }

  /** `type` is the one under which the message waits, if it must. */
  async receive(turn: Turn, type: string, { start, on, late }: Calls): Promise<void> {
    const row = await readRow(turn);
    if (!row && start) return this.begin(turn, undefined, start);
    if (!row || row.status === 'starting') {
      if (on) await this.waitForStart(turn, type);
      else if (start) this.count(turn, 'repeated');
      return;
    }

    await this.inItsPlace(turn, type, row, async () => {
      const call = row.status === 'ended' ? late : on;
      if (call) return this.run(turn, row, call);
      if (start) this.count(turn, 'repeated');
      else if (row.status === 'ended') this.count(turn, 'late');
      return row;
    });
  }

  /** The job that `Processes.start` enqueued. */
  async started(turn: Turn, invoke: Invoke | undefined): Promise<void> {
    const row = await readRow(turn);
    if (row?.status !== 'starting') return;
    await this.begin(turn, row, async (step) => invoke?.(step.state, step));
  }

  async fire(turn: Turn, call: Call): Promise<void> {
    const row = await readRow(turn);
    // A timer outlives its process only as a dead letter that is replayed.
    if (row?.status !== 'running') return;
    await this.inItsPlace(turn, turn.job.type, row, () => this.run(turn, row, call));
  }

  /** Adds a copy of a source's job to the tail of a process's group. */
  async handOn(to: Omit<ProcessRef, 'connection'>, job: Job, type: string): Promise<void> {
    const { tenant, payload, meta } = job;
    const provenance = this.provenances.ofCopy(job.id, contextOf([job]), to.process.policy);
    await this.send(to, { id: randomUUID(), type, tenant, payload, meta, ...provenance });
  }

  /** Moves the turn's own job to the tail of its group, or to wait outside it. */
  private async putOff(turn: Turn, type: string, waited: 'early' | 'kept'): Promise<void> {
    const { id, tenant, payload, meta } = turn.job;
    // The process's own timer can still be cancelled after its move.
    const timer = waited === 'kept' ? turn.job.timer : undefined;
    const provenance = await readProvenance(turn.tx, turn.job);
    await this.send(turn, { id, type, tenant, payload, meta, timer, waited, ...provenance });
  }

  private async send(to: Omit<ProcessRef, 'connection'>, message: Message): Promise<void> {
    const { process, id, tx } = to;
    const delayMs = message.waited === 'early' ? toMillis(process.waitForStart) : 0;
    await this.buffers.add(tx, { ...groupRef(process.queue, id), ...message, delayMs });
  }

  /** Takes the step and stores what it leaves, unless the job must first go behind kept ones. */
  private async inItsPlace(
    turn: Turn,
    type: string,
    row: ProcessRow,
    take: () => Promise<ProcessRow>,
  ): Promise<void> {
    // The group is asked, since a count would miss the kept jobs that are skipped or cancelled.
    const mayBeAhead = row.kept > 0 && turn.job.waited !== 'kept';
    if (mayBeAhead && (await hasKept(turn))) return this.putOff(turn, type, 'kept');
    const next = { ...(await take()), kept: mayBeAhead ? 0 : row.kept };
    const isSame = next.state === row.state && next.status === row.status && next.kept === row.kept;
    if (!isSame) await saveRow(turn, next);
  }

  private async waitForStart(turn: Turn, type: string): Promise<void> {
    const { process, job } = turn;
    if (job.waited === 'early') {
      throw new UndeliverableError(
        `No process "${process.name}" with this id started within ${process.waitForStart} of the ` +
          'message, or it ended and is forgotten',
      );
    }
    await this.putOff(turn, type, 'early');
    this.count(turn, 'early');
  }

  private async begin(turn: Turn, row: ProcessRow | undefined, call: Call): Promise<void> {
    const next = await this.run(turn, row, call);
    next.kept = await releaseEarly(turn, turn.job.id);
    // The group is this job's own, so it is read again only once the job is over.
    if (next.kept > 0) this.hints.announce([turn.job], { changed: true });
    if (row) return saveRow(turn, next);
    if (!(await insertRow(turn, next))) {
      throw new RetryLater('10ms', 'The process was started from elsewhere during its first step');
    }
  }

  /** Calls the step and applies its timers. Returns the row as the step leaves it. */
  private async run(turn: Turn, row: ProcessRow | undefined, call: Call): Promise<ProcessRow> {
    const { process, id, tx } = turn;
    const hadEnded = row?.status === 'ended';
    const draft: Draft = {
      state: row && decodeState(process, row.state),
      ended: hadEnded,
      timers: [],
    };
    const step = new Step(turn, draft);
    await call(step);

    const left = process.codec.encode(step.state);
    const state = row ? keepUnnamedFields(process.codec, row.state, left) : left;
    const ends = draft.ended && !hadEnded;
    const timers: Draft['timers'] = ends
      ? Object.keys(process.timers).map((name) => ({ name }))
      : draft.timers;
    for (const { name, payload, options } of timers) {
      const timer = timerOf(process, name);
      if (options) await this.jobs.enqueue(tx, timer, { id, payload }, { ...options, key: id });
      else await this.jobs.cancel(tx, timer, id);
    }
    return { status: draft.ended ? 'ended' : 'running', state, kept: row?.kept ?? 0 };
  }

  private count({ process }: Turn, outcome: 'early' | 'late' | 'repeated'): void {
    this.untimely.inc({ process: process.name, outcome });
  }
}
