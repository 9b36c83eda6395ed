import { Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import type { EntityManager } from 'typeorm';
import { contextToStore } from '../../observability/context.js';
import { currentTrace } from '../../observability/tracing.js';
import { delayMillis, type Delay } from '../../util/duration.js';
import { describeError } from '../../util/errors.js';
import { checkOptionNames } from '../../util/option-names.js';
import type { JobDefinition } from '../define-job.js';
import { groupRef, metaText, namesOf, tenantOf } from '../job.js';
import { Provenances } from '../provenance.js';
import { runningTimers, storedKey } from '../timers.js';
import { TransactionBuffers } from './transaction-buffers.js';

/** When a job joins the tail of its group. Until then it holds nothing up. */
export interface EnqueueOptions {
  /** After this long. */
  delay?: Delay;
  /** At this moment, or at once if it has passed. */
  at?: Date;
  /** Makes the job a timer: its type has at most one for each key, and `cancel` can remove it. */
  key?: string;
  /** What becomes of a timer that the key already has. Default `replace`. */
  existing?: 'replace' | 'keep';
}

/** Enqueues jobs and cancels timers, as a part of your transaction. Inject it anywhere. */
@Injectable()
export class Jobs {
  constructor(
    private readonly buffers: TransactionBuffers,
    private readonly provenances: Provenances,
  ) {}

  /**
   * Adds a job that exists if and only if `tx` commits. Returns its id.
   *
   * @example
   * await jobs.enqueue(tx, Remind, { orderId }, { delay: '1d', key: orderId });
   */
  async enqueue<T>(
    tx: EntityManager,
    definition: JobDefinition<T>,
    payload: NoInfer<T>,
    options: EnqueueOptions = {},
  ): Promise<string> {
    const { type, queue, codec } = definition;
    const { delay = 0, at, existing } = checkOptions(type, options);
    const text = codec.encode(payload);
    const group = checkText('group', type, definition.group(payload));
    const key = options.key === undefined ? undefined : keyOf(type, options.key);
    const id = randomUUID();
    const meta = metaText({ ...currentTrace(), context: contextToStore() });
    const delayMs = delayMillis(delay);
    const tenant = definition.fairBy && tenantFor(definition, payload);
    const ref = groupRef(queue, group);
    const provenance = this.provenances.ofWork(ref.group, definition.policy);
    const job = { ...ref, id, type, tenant, payload: text, meta, delayMs, ...provenance };
    if (key === undefined && at === undefined) {
      await this.buffers.add(tx, job);
    } else {
      await this.buffers.changeTimer(tx, {
        names: namesOf(definition),
        key,
        job: { ...job, atMs: at?.getTime() },
        keep: existing === 'keep',
        running: runningTimers(),
      });
    }
    return id;
  }

  /**
   * Removes the timer of this type and key, if there is one and `tx` commits. That holds also for
   * one that is already due and waits in its group.
   *
   * @example
   * await jobs.cancel(tx, Remind, orderId);
   */
  async cancel(tx: EntityManager, definition: JobDefinition, key: string): Promise<void> {
    await this.buffers.changeTimer(tx, {
      names: namesOf(definition),
      key: keyOf(definition.type, key),
      running: runningTimers(),
    });
  }
}

function tenantFor<T>(definition: JobDefinition<T>, payload: T): string | undefined {
  try {
    return tenantOf(definition.fairBy?.(payload));
  } catch (cause) {
    const problem = `The "fairBy" of job "${definition.type}" failed: ${describeError(cause)}`;
    throw new TypeError(problem, { cause });
  }
}

function keyOf(type: string, key: unknown): string {
  return storedKey(checkText('key', type, key));
}

function checkText(part: string, type: string, value: unknown): string {
  if (typeof value === 'string' && value !== '') return value;
  throw new TypeError(`The ${part} of job "${type}" must be text, not ${JSON.stringify(value)}`);
}

function checkOptions(type: string, options: EnqueueOptions): EnqueueOptions {
  checkOptionNames('enqueue()', options, ['delay', 'at', 'key', 'existing']);
  const { delay, at, key, existing } = options;
  const refuse = (reason: string): never => {
    throw new TypeError(`Job "${type}" cannot be enqueued: ${reason}`);
  };
  if (at !== undefined) {
    if (delay !== undefined) refuse('give it "delay" or "at", and not both');
    const year = at instanceof Date ? at.getUTCFullYear() : NaN;
    if (!(year >= 1 && year <= 9999)) {
      refuse(`"at" must be a Date in the years 1 to 9999, not ${String(at)}`);
    }
  }
  if (existing !== undefined) {
    if (key === undefined) refuse('"existing" needs a "key"');
    if (!['replace', 'keep'].includes(existing)) refuse('"existing" must be "replace" or "keep"');
  }
  return options;
}
