import { Injectable, ServiceUnavailableException } from '@nestjs/common';
import { Handlers } from '../jobs/handlers.js';
import { Pauses } from '../jobs/pauses.js';
import { countWaiting, MOST_COUNTED, type Kind } from '../jobs/sql/count-waiting.js';
import { Backlog } from '../jobs/upkeep/backlog.js';
import { TopicBacklog } from '../kafka/admin/topic-backlog.js';
import {
  backfillJobType,
  readBackfill,
  type BackfillRow,
} from '../kafka/backfill/backfill-rows.js';
import { Backfills, DEFAULT_RATE } from '../kafka/backfill/backfills.js';
import { Inbox } from '../kafka/inbox/inbox.js';
import type { Subscription } from '../kafka/inbox/subscription.js';
import { publishJobType } from '../kafka/outbox/outbox.js';
import { describeError } from '../util/errors.js';
import type {
  BackfillReport,
  CatchUp,
  CatchUpMark,
  CatchUpRequest,
  Remaining,
} from './api/index.js';
import { OpsPool } from './ops-pool.js';

const NOW = 'SELECT to_json(clock_timestamp()) AS now';

const DEAD = `
  SELECT count(*)::int AS dead FROM (
    SELECT FROM waybill.dead_job WHERE died_at >= $2 AND type = ANY ($1) LIMIT ${MOST_COUNTED}
  ) AS it`;

/** Follows a backfill's messages on their way: the owner's table and outbox, Kafka, a consumer's inbox. */
@Injectable()
export class BackfillReports {
  constructor(
    private readonly pool: OpsPool,
    private readonly backfills: Backfills,
    private readonly handlers: Handlers,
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
    const unsent = await this.remaining([{ queue: type, type }], finishedAt ?? undefined);
    const state = this.stateOf(topic, row);
    return { entity, state, rate, done, total, startedAt, finishedAt, error, unsent };
  }

  /** A busy topic always has some lag, so each stage is measured against a mark that stays. */
  async ofConsumer({ topic, since, mark = {} }: CatchUpRequest): Promise<CatchUp | null> {
    const subscription = this.inbox.subscriptions.get(topic);
    if (!subscription) return null;
    const [next, unread] = mark.storedBy ? [mark, 0] : await this.read(subscription, mark.ends);
    const kinds = this.kindsOf(subscription);
    const unhandled = await this.remaining(kinds, next.storedBy);
    const isClear = unread === 0 && unhandled.jobs === 0;
    // Those jobs may have left others in their place: copies for processes, or newer ones of their key.
    if (isClear && !next.isLast && (kinds.length > 1 || kinds[0]?.keepsLatest)) {
      return this.ofConsumer({ topic, since, mark: { storedBy: await this.now(), isLast: true } });
    }
    const types = kinds.map(({ type }) => type);
    const [count] = await this.pool.run<{ dead: number }>({ text: DEAD }, [types, since]);
    return { mark: next, unread, unhandled, dead: count?.dead ?? 0, isDone: isClear };
  }

  private async read(
    subscription: Subscription,
    marked?: number[],
  ): Promise<[mark: CatchUpMark, unread: number]> {
    const ranges = await this.topics.unread(subscription).catch((error: unknown) => {
      throw new ServiceUnavailableException(`Kafka: ${describeError(error)}`);
    });
    const ends = marked ?? ranges.map(({ end }) => end);
    // A log that has been cut back will not grow to its old end.
    const left = ranges.map(({ start, end }, at) => Math.min(end, ends[at] ?? 0) - start);
    const unread = left.reduce((sum, offsets) => sum + Math.max(0, offsets), 0);
    return [unread > 0 ? { ends } : { storedBy: await this.now() }, unread];
  }

  /** The messages' own jobs, and the steps that they become in processes. */
  private kindsOf({ queue, type }: Subscription): Kind[] {
    const steps = this.handlers.all().filter((it) => it.type.endsWith(`:${type}`));
    return [
      { queue, type, keepsLatest: this.handlers.get(type).policy.keep === 'latest' },
      ...steps,
    ];
  }

  private async now(): Promise<string | undefined> {
    return (await this.pool.run<{ now: string }>({ text: NOW }))[0]?.now;
  }

  private async remaining(kinds: Kind[], by?: string): Promise<Remaining> {
    const all: Remaining = { jobs: 0, blocked: 0, isStuck: true, error: null };
    for (const kind of kinds) {
      const { jobs, blocked, error } = await countWaiting(this.pool, kind, by);
      if (jobs === 0) continue;
      const estimate = jobs < MOST_COUNTED ? 0 : Math.round(this.backlog.of(kind.type)?.total ?? 0);
      all.jobs += Math.max(jobs, estimate);
      all.blocked += blocked;
      all.isStuck &&= blocked === jobs;
      all.error ??= this.pauses.of(kind.type) ? `"${kind.type}" is paused` : error;
    }
    return { ...all, isStuck: all.isStuck && all.jobs > 0 };
  }

  private stateOf(topic: string, row: BackfillRow | undefined): BackfillReport['state'] {
    if (!row) return 'never run';
    if (row.finishedAt) return 'finished';
    if (!row.hasJob) return 'stopped';
    return this.pauses.of(backfillJobType(topic)) ? 'paused' : 'running';
  }
}
