import { Injectable, Logger } from '@nestjs/common';
import { setImmediate } from 'node:timers/promises';
import type { Counter, Histogram } from 'prom-client';
import { Propagation } from '../../app/propagation.js';
import { LibraryPool } from '../../database/library-pool.js';
import { Hints } from '../../jobs/enqueue/hints.js';
import { InvalidMessageError, RetryLater, UndeliverableError } from '../../jobs/errors.js';
import { Handlers, noHandler } from '../../jobs/handlers.js';
import { groupRef, metaOf, type Job, type MessageSource } from '../../jobs/job.js';
import { Provenances } from '../../jobs/provenance.js';
import { JOB_BYTES } from '../../jobs/sql/count-backlog.js';
import { Metrics } from '../../observability/metrics.js';
import { chunksOfKept, Room, type Message } from '../client/index.js';
import { Formats } from '../formats/formats.js';
import { RegistryError } from '../formats/registry.js';
import { KafkaSettings } from '../kafka-settings.js';
import { messageSpan } from '../message-span.js';
import { StoreTimes } from './store-times.js';
import { admit, type Admission } from './admit.js';
import { readMessage, type InboxEntry, type KeptBatchMeta } from './read-message.js';
import { storeEntries } from './store-entries.js';
import { StoreTurns } from './store-turns.js';
import { sharedBy, type Subscriber } from './subscribers.js';
import type { Subscription } from './subscription.js';
import { TopicIds } from './topic-ids.js';

/** Decoding can make a fetch many times larger, so its JSON is stored in parts of about this size. */
export const DECODED_CHARS = 8_000_000;
/** How long decoding keeps the event loop at a time. */
const DECODING_MS = 10;

interface StoreOptions {
  /** Goes past deduplication, for a deliberate reconsume. */
  again?: boolean;
  topicId?: string;
  /** Gives up a store that is still waiting for its turn. */
  signal?: AbortSignal;
}

/** The new jobs, and what they count for towards the storage limit. */
interface Stored {
  jobs: number;
  size: number;
}

/** Turns messages into jobs, each at most once. */
@Injectable()
export class Inbox {
  readonly times = new StoreTimes();
  readonly topicIds: TopicIds;
  readonly room: Room;

  private readonly turns = new StoreTurns();
  private readonly logger = new Logger(Inbox.name);
  private readonly subscribers: Subscriber[] = [];
  private readonly byTopic = new Map<string, Subscription>();
  private readonly received: Counter<'topic' | 'outcome'>;
  private readonly storeTime: Histogram<'topic'>;

  constructor(
    private readonly pool: LibraryPool,
    private readonly hints: Hints,
    private readonly settings: KafkaSettings,
    private readonly propagation: Propagation,
    private readonly formats: Formats,
    private readonly provenances: Provenances,
    private readonly handlers: Handlers,
    metrics: Metrics,
  ) {
    handlers.readmit = (job, value) => this.readmitInPlace(job, value);
    handlers.messageSpan = messageSpan;
    this.room = new Room(this.turns);
    this.topicIds = new TopicIds(pool, metrics);
    this.received = metrics.counter('messages_received_total', 'Messages read', [
      'topic',
      'outcome',
    ]);
    this.storeTime = metrics.timer('inbox_store_seconds', 'Time to store one fetch', ['topic']);
  }

  /** By topic. */
  get subscriptions(): ReadonlyMap<string, Subscription> {
    return this.byTopic;
  }

  /** Has a topic read for a handler, at boot. Throws if it cannot share the topic with the others. */
  subscribe(subscription: Subscription, handler: Subscriber['handler']): void {
    const { name } = subscription;
    this.subscribers.push({ subscription, handler });
    this.byTopic.set(
      name,
      sharedBy(this.subscribers.filter((it) => it.subscription.name === name)),
    );
  }

  async store(
    subscription: Subscription,
    messages: Message[],
    { again = false, topicId, signal }: StoreOptions = {},
  ): Promise<Stored> {
    const topic = subscription.name;
    // Before its turn, so that a registry which is down holds up its own topics only.
    const reader = await this.formats.readerFor(subscription, messages);
    return this.turns.run(topic, messages, async () => {
      signal?.throwIfAborted();
      const lineage = await this.topicIds.record(topic, topicId);
      const stopTimer = this.storeTime.startTimer({ topic });
      const stored = { jobs: 0, size: 0 };
      const { policy } = this.handlers.get(subscription.type);
      const read = (message: Message): InboxEntry | undefined =>
        readMessage(subscription, reader, message, this.propagation, lineage, (source, context) =>
          this.provenances.ofMessage(source, context, policy),
        );
      for await (const entries of this.decode(topic, messages, read)) {
        for (const job of await this.storePart(topic, entries, again)) {
          stored.jobs++;
          stored.size += Math.max(1, Math.floor(lengthOf(job) / JOB_BYTES));
        }
      }
      this.times.add(topic, messages.length, stopTimer() * 1000);
      return stored;
    });
  }

  subscriptionOf(jobType: string): Subscription | undefined {
    return [...this.subscriptions.values()].find(({ type }) => type === jobType);
  }

  /**
   * What becomes of a refused value now, or undefined if the filter drops it. It is decoded
   * again, by the registry as it is now.
   */
  async readmit(
    subscription: Subscription,
    value: Buffer | null,
    source: MessageSource,
  ): Promise<Admission | undefined> {
    const { headers } = source;
    const reader = await this.formats.readerFor(subscription, [{ key: null, value, headers }]);
    const admission = admit(subscription, reader, source, value);
    if (!admission) this.received.inc({ topic: subscription.name, outcome: 'filtered' });
    return admission;
  }

  /** For a refused message that has come to the head of its group. */
  private async readmitInPlace(job: Job, value: Buffer | null): Promise<string | undefined> {
    const subscription = this.subscriptionOf(job.type);
    if (!subscription) throw noHandler(job.type);
    const source = metaOf(job).source as MessageSource;
    const admission = await this.readmit(subscription, value, source).catch((error: unknown) => {
      throw error instanceof RegistryError ? new RetryLater('5s', error.message) : error;
    });
    if (!admission) return undefined;
    const { outcome, group } = admission;
    if ('error' in outcome) throw new InvalidMessageError(outcome.error);
    if (typeof group === 'string' && groupRef(job.queue, group).group !== job.group) {
      throw new UndeliverableError(
        'The message can be read now, but its group was unknown and has not waited for it. ' +
          'Replay it to run it after the newer messages of that group',
      );
    }
    return outcome.payload;
  }

  /** The messages that the filter lets through, in parts that suit one statement. */
  private async *decode(
    topic: string,
    messages: Message[],
    read: (message: Message) => InboxEntry | undefined,
  ): AsyncGenerator<InboxEntry[]> {
    let entries: InboxEntry[] = [];
    let chars = 0;
    let restedAt = performance.now();
    for (const message of messages) {
      if (performance.now() - restedAt > DECODING_MS) {
        await setImmediate();
        restedAt = performance.now();
      }
      const entry = read(message);
      if (!entry) {
        this.received.inc({ topic, outcome: 'filtered' });
        continue;
      }
      entries.push(entry);
      if ((chars += lengthOf(entry)) < DECODED_CHARS) continue;
      yield entries;
      [entries, chars] = [[], 0];
    }
    if (entries.length > 0) yield entries;
  }

  /** Returns those that have become jobs. */
  private async storePart(
    topic: string,
    entries: InboxEntry[],
    again: boolean,
  ): Promise<InboxEntry[]> {
    const stored = await storeEntries(this.pool, entries, again);

    // Duplicates too: they may be this instance's own, from a store whose reply was lost.
    this.hints.announce(entries);
    const errors = stored.flatMap(({ isDead, outcome }) =>
      isDead && 'error' in outcome ? outcome.error : [],
    );
    if (errors[0])
      this.logger.error(`Dead-lettered: ${errors[0]}`, { topic, messages: errors.length });
    const jobs = stored.filter(({ isDead }) => !isDead);
    this.received.inc({ topic, outcome: 'stored' }, jobs.length);
    this.received.inc({ topic, outcome: 'dead' }, errors.length);
    this.received.inc({ topic, outcome: 'duplicate' }, entries.length - stored.length);
    return jobs;
  }

  /**
   * Stores the messages of a dead letter that holds a whole batch. Returns why not, if it still
   * cannot be read. A message is stored once, however often this is repeated.
   */
  async storeKeptBatch(
    subscription: Subscription,
    bytes: Buffer,
    meta: string,
  ): Promise<string | undefined> {
    const { source, batch } = JSON.parse(meta) as KeptBatchMeta;
    const { partition, offset } = source as MessageSource;
    const kept = { partition, start: Number(offset), bytes };
    for await (const { messages } of chunksOfKept(kept, this.settings)) {
      const readable = messages.filter(({ unreadable }) => !unreadable);
      if (readable.length > 0) await this.store(subscription, readable, batch);
      if (readable.length < messages.length) return messages.at(-1)?.unreadable;
    }
    return undefined;
  }
}

function lengthOf({ meta, outcome }: InboxEntry): number {
  const content = 'payload' in outcome ? outcome.payload : outcome.value;
  return (meta?.length ?? 0) + (content?.length ?? 0);
}
