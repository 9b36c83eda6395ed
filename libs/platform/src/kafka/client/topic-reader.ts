import { once, setMaxListeners } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { Batcher } from '../../util/batcher.js';
import type { Turn } from '../../util/budget.js';
import { describeError } from '../../util/errors.js';
import { Loop } from '../../util/loop.js';
import type { KafkaSettings } from '../kafka-settings.js';
import { withAdmin } from './admin.js';
import type { Brokers } from './brokers.js';
import { chunksOf, type Chunk, type Flow } from './chunks.js';
import { idsDiffer, type ClusterState, type TopicState } from './cluster-state.js';
import { fetchRequest, type Fetched } from './fetch.js';
import { metadataRequest } from './metadata.js';
import { FEW_RECORDS, POLL_BYTES } from './room.js';

/** After a rebalance, the first fetch may queue for this long behind the last one before it. */
const POLL = { maxWaitTime: 1000, maxBytes: POLL_BYTES };
/** How long a partition rests after a failure, and how often its leader is then looked for. */
const RETRY_MS = 500;
const REFRESH_MS = 5000;
const PAUSE_CHECK_MS = 100;
/** How long a broker's word on the topic's id is taken, so that a busy reader asks it seldom. */
const ID_TRUSTED_MS = 100;

/** Says that a reader's positions or partitions no longer fit its topic. */
export class TopicChangedError extends Error {
  override readonly name = 'TopicChangedError';
}

/** What is left to read of a partition. With no `start`, it is read from its oldest message. */
export interface Position {
  start?: number;
  end: number;
}

export interface Reading extends Flow {
  topic: TopicState;
  /** By partition. The reader moves them on, and removes those that reach their end. */
  positions: Map<number, Position>;
  /** Gets each message once, in its partition's order. Calls do not overlap. */
  onChunk(chunk: Chunk): Promise<void>;
}

/** The fetching from one leader. */
interface Feed {
  leader: string;
  idTrustedUntil: number;
  isBehind: boolean;
  turn?: Turn;
}

/**
 * Reads the committed messages of some partitions, from each leader side by side. A partition or a
 * broker that fails is tried again, and holds up no other.
 */
export class TopicReader {
  private readonly ended = new AbortController();
  private readonly loop = new Loop(TopicReader.name, async () => this.followLeaders());
  private readonly deliveries = new Batcher<Fetched[], void>((all) => this.deliver(all.flat()));
  private readonly feeds = new Map<string, Feed>();
  private readonly failing = new Map<number, { since: number; last: number; reason: string }>();
  private topic: TopicState;
  private refreshing = false;

  constructor(
    private readonly settings: KafkaSettings,
    private readonly brokers: Brokers,
    private readonly reading: Reading,
  ) {
    this.topic = reading.topic;
    // While it is paused, there is one for each leader.
    setMaxListeners(Infinity, this.ended.signal);
  }

  /** Names a partition that has been unreadable for longer than an election takes. */
  problem(): string | undefined {
    for (const [partition, { since, last, reason }] of this.failing) {
      if (last - since >= this.settings.KAFKA_SESSION_TIMEOUT && !this.reading.isPaused?.()) {
        return `Partition ${partition} cannot be read: ${reason}`;
      }
    }
    return undefined;
  }

  /** Resolves with the reason why it ended, once the chunk that was under way is done. */
  async run(): Promise<unknown> {
    const { signal } = this.ended;
    this.loop.start();
    if (!signal.aborted) await once(signal, 'abort');
    await this.loop.stop();
    await this.deliveries.written();
    return signal.reason;
  }

  /** Fetches that are under way are dropped. */
  end(reason: unknown): void {
    this.ended.abort(reason);
  }

  /** Sees that each leader is fetched from. A failure or a new leader brings the next call forward. */
  private followLeaders(): number {
    for (const partition of this.reading.positions.keys()) {
      const leader = this.leaderOf(partition);
      if (leader === undefined) this.failed([partition], 'it has no leader');
      else if (!this.feeds.has(leader)) void this.fetchFrom(leader);
    }
    if (!this.refreshing) void this.refresh();
    return this.failing.size > 0 ? RETRY_MS : REFRESH_MS;
  }

  private async refresh(): Promise<void> {
    this.refreshing = true;
    try {
      this.learn(await this.brokers.describe([this.topic.name]));
    } catch {
      // The fetches fail too, and they say why.
    }
    this.refreshing = false;
  }

  private async fetchFrom(leader: string): Promise<void> {
    const feed: Feed = { leader, idTrustedUntil: 0, isBehind: false };
    this.feeds.set(leader, feed);
    while (!this.ended.signal.aborted) {
      const starts = this.startsAt(leader);
      if (starts.size === 0) break;
      if (this.reading.isPaused?.()) await this.rest(PAUSE_CHECK_MS);
      else {
        await this.fetch(feed, starts).catch((error: unknown) =>
          this.failed(starts.keys(), describeError(error)),
        );
        feed.turn?.end();
        feed.turn = undefined;
      }
    }
    this.feeds.delete(leader);
  }

  private async fetch(feed: Feed, starts: Map<number, number>): Promise<void> {
    const { leader } = feed;
    const { name } = this.topic;
    const { room } = this.reading;
    if (feed.isBehind) feed.turn = await room.busy.take();
    feed.isBehind = false;
    if (this.ended.signal.aborted) return;
    const limits = feed.turn ? { maxWaitTime: 0, maxBytes: room.fetchBytes } : POLL;
    const { partitions: answer, unread } = await this.brokers.ask(
      leader,
      fetchRequest(name, starts, limits),
    );
    const refused = answer.filter(({ error }) => error);
    // A fetch goes by name, so it may have come from a new topic, at the old one's offsets.
    if (refused.length > 0 || (answer.length > 0 && performance.now() > feed.idTrustedUntil)) {
      this.learn(await this.brokers.ask(leader, metadataRequest([name])));
      feed.idTrustedUntil = performance.now() + ID_TRUSTED_MS;
    }
    if (this.ended.signal.aborted) return;

    for (const partition of this.failing.keys()) {
      const isRefused = refused.some((it) => it.partition === partition);
      if (starts.has(partition) && !isRefused) this.failing.delete(partition);
    }
    for (const { partition, error } of refused) this.failed([partition], describeError(error));
    const read = answer.filter(({ error }) => !error);
    if (read.length > 0) {
      feed.isBehind = unread > FEW_RECORDS;
      await this.deliverInTurn(feed, read);
    }
    const gaps = refused.filter(({ error }) => error?.type === 'OFFSET_OUT_OF_RANGE');
    if (gaps.length > 0) await this.moveToOldest(gaps);
  }

  private async deliverInTurn(feed: Feed, read: Fetched[]): Promise<void> {
    const { busy, quiet } = this.reading.room;
    // It is fetched again in its turn, so that those who wait hold nothing.
    if (!feed.turn && feed.isBehind && !busy.isFree) return;
    feed.turn ??= await (feed.isBehind ? busy : quiet).take();
    if (!this.ended.signal.aborted) await this.deliveries.add(read);
  }

  private async deliver(fetched: Fetched[]): Promise<void> {
    // When a leader changes, the old and the new one may both answer for a partition.
    const current = new Map(
      fetched.flatMap((it) => {
        const position = this.positionOf(it);
        return position ? [[it.partition, { ...it, end: position.end }] as const] : [];
      }),
    );
    const chunks = chunksOf([...current.values()], this.settings, this.reading.room.share);
    try {
      for await (const chunk of chunks) {
        if (this.ended.signal.aborted || this.reading.isPaused?.()) return;
        await this.reading.onChunk(chunk);
        for (const [partition, next] of chunk.next) this.move(partition, next);
        for (const { turn } of this.feeds.values()) turn?.renew();
      }
    } catch (error) {
      this.end(error);
    }
  }

  private async moveToOldest(gaps: Fetched[]): Promise<void> {
    const { settings, topic, ended } = this;
    const offsets = await withAdmin(settings, (it) => it.offsets(topic, 'oldest'), ended.signal);
    for (const gap of gaps) {
      const [position, oldest] = [this.positionOf(gap), offsets.get(gap.partition)];
      if (!position || oldest === undefined) continue;
      if (position.start !== undefined) this.reading.onGap(gap.partition, position.start, oldest);
      this.failing.delete(gap.partition);
      this.move(gap.partition, oldest);
    }
  }

  private move(partition: number, start: number): void {
    const { positions } = this.reading;
    const end = positions.get(partition)?.end ?? 0;
    // It goes to the back, so that the partitions which a full answer left out come first in the next.
    positions.delete(partition);
    if (start < end) positions.set(partition, { start, end });
    else if (positions.size === 0) this.end('done');
  }

  /** Takes the leaders from a broker's answer, or ends if the topic is no longer the same. */
  private learn(cluster: ClusterState): void {
    const { name, id, partitions } = this.reading.topic;
    const topic = cluster.topics.get(name);
    const withheld = cluster.withheld.get(name);
    if (withheld) throw withheld;
    if (!topic || idsDiffer(topic.id, id)) {
      this.end(new TopicChangedError(`Topic "${name}" was deleted`));
    } else if (topic.partitions.length !== partitions.length) {
      this.end(new TopicChangedError(`Topic "${name}" got more partitions`));
    } else {
      const hasMoved = topic.partitions.some((it) => it.leader !== this.leaderOf(it.partition));
      if (hasMoved) this.loop.wake(RETRY_MS);
      this.topic = topic;
    }
  }

  /** The partition's position, unless it has moved since this was fetched. */
  private positionOf({ partition, start }: Fetched): Position | undefined {
    const position = this.reading.positions.get(partition);
    return position && (position.start ?? 0) === start ? position : undefined;
  }

  private startsAt(leader: string): Map<number, number> {
    const starts = new Map<number, number>();
    const restedSince = performance.now() - RETRY_MS;
    for (const [partition, { start = 0 }] of this.reading.positions) {
      const rests = (this.failing.get(partition)?.last ?? -Infinity) > restedSince;
      if (!rests && this.leaderOf(partition) === leader) starts.set(partition, start);
    }
    return starts;
  }

  private leaderOf(partition: number): string | undefined {
    return this.topic.partitions[partition]?.leader;
  }

  private failed(partitions: Iterable<number>, reason: string): void {
    const last = performance.now();
    for (const partition of partitions) {
      if (!this.reading.positions.has(partition)) continue;
      const since = this.failing.get(partition)?.since ?? last;
      this.failing.set(partition, { since, last, reason });
    }
    this.loop.wake(RETRY_MS);
  }

  private rest(millis: number): Promise<void> {
    return setTimeout(millis, undefined, { signal: this.ended.signal }).catch(() => undefined);
  }
}
