import { Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import type { EntityManager } from 'typeorm';
import { contextToStore } from '../../observability/context.js';
import { currentTraceparent } from '../../observability/tracing.js';
import { delayMillis, type Delay } from '../../util/duration.js';
import type { JobDefinition } from '../define-job.js';
import { groupRef, metaText } from '../job.js';
import { TransactionBuffers } from './transaction-buffers.js';

export interface EnqueueOptions {
  /** The job joins the tail of its group only after this long, so it holds nothing up meanwhile. */
  delay?: Delay;
}

@Injectable()
export class Jobs {
  constructor(private readonly buffers: TransactionBuffers) {}

  /** Adds a job that exists if and only if `tx` commits. Returns its id. */
  async enqueue<T>(
    tx: EntityManager,
    definition: JobDefinition<T>,
    payload: NoInfer<T>,
    { delay = 0 }: EnqueueOptions = {},
  ): Promise<string> {
    const { type, queue, codec } = definition;
    const text = codec.encode(payload);
    const group: unknown = definition.group(payload);
    if (typeof group !== 'string' || group === '') {
      throw new TypeError(`The group of job "${type}" must be text, not ${JSON.stringify(group)}`);
    }
    const id = randomUUID();
    this.buffers.add(tx, {
      ...groupRef(queue, group),
      id,
      type,
      payload: text,
      meta: metaText({ traceparent: currentTraceparent(), context: contextToStore() }),
      delayMs: delayMillis(delay),
    });
    return id;
  }
}
