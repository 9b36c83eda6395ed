import { Injectable, ServiceUnavailableException } from '@nestjs/common';
import { Pauses } from '../jobs/pauses.js';
import { countWaiting, MOST_COUNTED } from '../jobs/sql/count-waiting.js';
import { Backlog } from '../jobs/upkeep/backlog.js';
import { countOffsets } from '../kafka/admin/offsets.js';
import { TopicBacklog } from '../kafka/admin/topic-backlog.js';
import {
  backfillJobType,
  readBackfill,
  type BackfillRow,
} from '../kafka/backfill/backfill-rows.js';
import { Backfills, DEFAULT_RATE } from '../kafka/backfill/backfills.js';
import { Inbox } from '../kafka/inbox/inbox.js';
import { publishJobType } from '../kafka/outbox/outbox.js';
import { describeError } from '../util/errors.js';
import type { BackfillReport, CatchUp, CatchUpRequest, Remaining } from './api/index.js';
import { OpsPool } from './ops-pool.js';

const NOW = 'SELECT to_json(clock_timestamp()) AS now';

const DEAD = `
  SELECT count(*)::int AS dead FROM (
    SELECT FROM waybill.dead_job WHERE died_at >= $2 AND type = $1 LIMIT ${MOST_COUNTED}
  ) AS it`;

/** Follows a backfill's messages on their way: the owner's table and outbox, Kafka, a consumer's inbox. */
@Injectable()
export class BackfillReports {
  constructor(
    private readonly pool: OpsPool,
    private readonly backfills: Backfills,
    private readonly pauses: Pauses,
    private readonly backlog: Backlog,
    private readonly inbox: Inbox,
    private readonly topics: TopicBacklog,
  ) {}

  async ofOwner(topic: string): Promise<BackfillReport> {
    const entity = this.backfills.entityOf(topic);
    const row = await readBackfill(this.pool, topic);
    const { rate = DEFAULT_RATE, done = 0, total = null, error = null } = row ?? {};
    const { startedAt = null, finishedAt = null } = row ?? {};
    const type = publishJobType(topic);
    const unsent = await this.remaining({ queue: type, type }, finishedAt ?? undefined);
    const state = this.stateOf(topic, row);
    return { entity, state, rate, done, total, startedAt, finishedAt, error, unsent };
  }

  /** A busy topic always has some lag, so each stage is measured against a mark that stays. */
  async ofConsumer({ topic, since, mark = {} }: CatchUpRequest): Promise<CatchUp | null> {
    const subscription = this.inbox.subscriptions.get(topic);
    if (!subscription) return null;
    let { ends, storedBy } = mark;
    let unread = 0;
    if (!storedBy) {
      const ranges = await this.topics.unread(subscription).catch((error: unknown) => {
        throw new ServiceUnavailableException(`Kafka: ${describeError(error)}`);
      });
      const marked = (ends ??= ranges.map(({ end }) => end));
      // A log that has been cut back will not grow to its old end.
      const endOf = (end: number, at: number): number => Math.min(end, marked[at] ?? 0);
      unread = countOffsets(
        ranges.map((it, at) => ({ ...it, end: Math.max(it.start, endOf(it.end, at)) })),
      );
      if (unread === 0) storedBy = (await this.pool.run<{ now: string }>({ text: NOW }))[0]?.now;
    }
    const unhandled = await this.remaining(subscription, storedBy);
    const [{ dead } = { dead: 0 }] = await this.pool.run<{ dead: number }>({ text: DEAD }, [
      subscription.type,
      since,
    ]);
    const isDone = unread === 0 && unhandled.jobs === 0;
    return { mark: storedBy ? { storedBy } : { ends }, unread, unhandled, dead, isDone };
  }

  private async remaining(kind: { queue: string; type: string }, by?: string): Promise<Remaining> {
    const { jobs, blocked, error: failure } = await countWaiting(this.pool, kind, by);
    const error = this.pauses.of(kind.type) ? `"${kind.type}" is paused` : failure;
    const estimate = jobs < MOST_COUNTED ? 0 : Math.round(this.backlog.of(kind.type)?.total ?? 0);
    return {
      jobs: Math.max(jobs, estimate),
      blocked,
      isStuck: jobs > 0 && blocked === jobs,
      error,
    };
  }

  private stateOf(topic: string, row: BackfillRow | undefined): BackfillReport['state'] {
    if (!row) return 'never run';
    if (row.finishedAt) return 'finished';
    if (!row.hasJob) return 'stopped';
    return this.pauses.of(backfillJobType(topic)) ? 'paused' : 'running';
  }
}
