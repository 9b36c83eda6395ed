import { setTimeout } from 'node:timers/promises';
import type { EntityManager, ObjectLiteral } from 'typeorm';
import { z } from 'zod';
import type { StatementPool } from '../../database/statement-pool.js';
import type { Handler } from '../../jobs/handlers.js';
import type { Checkpoints, JobScope } from '../../jobs/job-context.js';
import type { Job } from '../../jobs/job.js';
import { resolvePolicy, type Policy, type ResolvedPolicy } from '../../jobs/policy.js';
import { queueHasOver } from '../../jobs/sql/count-waiting.js';
import { outsideTrace } from '../../observability/tracing.js';
import { describeError } from '../../util/errors.js';
import { JsonCodec } from '../../util/json-codec.js';
import { publishJobType, type Outbox } from '../outbox/outbox.js';
import {
  backfillJobType,
  finishBackfill,
  readBackfill,
  savePlace,
  type Place,
} from './backfill-rows.js';
import type { BackfilledTopic } from './backfilled.js';
import type { SourceTable } from './source-table.js';

/** A million entries would push out the history that people look for. */
export const POLICY: Policy = { attempts: Infinity, backoff: { max: '1m' }, history: false };

/** A handler with side effects can filter by it. */
const MARK = { 'x-backfill': 'true' };

const FIRST_ROWS = 10;
const PAGE_ROWS = 500;
/** How long a page should keep its rows locked, at most. */
const PAGE_MS = 500;
const PAGES_PER_SECOND = 4;
/** It adds nothing to an outbox that holds more, so live messages never wait behind many of its own. */
const OUTBOX_ROOM = 2000;
const ROOM_POLL_MS = 50;
const ROOM_POLLS = 20;

/** The job that publishes a table, with a checkpoint for each page. */
export class BackfillHandler implements Handler {
  readonly type: string;
  readonly queue: string;
  readonly policy: ResolvedPolicy;
  readonly cursor = new JsonCodec('backfill', z.object({ done: z.int(), total: z.int() }));

  constructor(
    private readonly topic: BackfilledTopic,
    readonly table: SourceTable,
    private readonly outbox: Outbox,
    private readonly pool: StatementPool,
  ) {
    this.type = this.queue = backfillJobType(topic.name);
    this.policy = resolvePolicy(this.type, POLICY, false);
  }

  async run(_: Job[], scope: JobScope): Promise<void> {
    const { name } = this.topic;
    const stored = await readBackfill(this.pool, name);
    if (!stored || stored.finishedAt) return;
    const checkpoint = (work: (tx: EntityManager) => Promise<Place>): Promise<Place> =>
      (scope.checkpoints as Checkpoints).take(progressOf, 'READ COMMITTED', async (tx) => {
        const next = await work(tx);
        await savePlace(tx, name, next);
        return next;
      });

    let place: Place = stored;
    if (place.total === null) {
      place = await checkpoint(async (tx) => ({ ...stored, ...(await this.table.survey(tx)) }));
    }
    const fullSize = Math.min(PAGE_ROWS, Math.ceil(stored.rate / PAGES_PER_SECOND));
    for (let size = Math.min(fullSize, FIRST_ROWS); place.last;) {
      const [before, startedAt] = [place, performance.now()];
      // Without room it checkpoints all the same, to put off its timeout and to let a deploy move it.
      const hasRoom = await this.waitForRoom(scope.signal);
      const lockedAt = performance.now();
      place = await checkpoint(async (tx) =>
        hasRoom ? this.publishPage(tx, before, size) : before,
      );
      const rows = place.done - before.done;
      size = Math.min(fullSize, sizeAfter(rows, performance.now() - lockedAt));
      const restMs = startedAt + (rows * 1000) / stored.rate - performance.now();
      if (restMs > 0 && place.last) await setTimeout(restMs, undefined, { signal: scope.signal });
    }
    await scope.transaction((tx) => finishBackfill(tx, name));
  }

  private async waitForRoom(signal: AbortSignal): Promise<boolean> {
    for (let polls = 0; polls < ROOM_POLLS; polls++) {
      if (!(await queueHasOver(this.pool, publishJobType(this.topic.name), OUTBOX_ROOM)))
        return true;
      await setTimeout(ROOM_POLL_MS, undefined, { signal });
    }
    return false;
  }

  /** At the end, the place that it gives has no `last`. */
  private async publishPage(tx: EntityManager, place: Place, size: number): Promise<Place> {
    const page = place.last && (await this.table.lockPage(tx, place.after, place.last, size));
    if (!page) return { ...place, last: null };
    for (const row of page.rows) await this.publish(tx, row);
    return { ...place, after: page.after, done: place.done + page.rows.length };
  }

  private async publish(tx: EntityManager, row: ObjectLiteral): Promise<void> {
    const { topic } = this;
    try {
      const message = await topic.backfill.message(row, tx);
      if (message === undefined || message === null) return;
      const headers = { ...topic.backfill.headers?.(row), ...MARK };
      await outsideTrace(() => this.outbox.publish(tx, topic, message, { headers }));
    } catch (cause) {
      const { name, primaryColumns } = this.table.metadata;
      const key = primaryColumns.map((it) => String(it.getEntityValue(row, true))).join(', ');
      throw new Error(`Cannot publish ${name} ${key}: ${describeError(cause)}`, { cause });
    }
  }
}

/** Pages grow step by step, and shrink at once where rows are slow, large or busy. */
function sizeAfter(rows: number, tookMs: number): number {
  if (rows === 0) return FIRST_ROWS;
  return Math.ceil(rows * Math.min(4, PAGE_MS / tookMs));
}

function progressOf({ done, total }: Place): { done: number; total: number } {
  return { done, total: Math.max(done, total ?? 0) };
}
