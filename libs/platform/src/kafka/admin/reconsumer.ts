import { Injectable } from '@nestjs/common';
import { setTimeout } from 'node:timers/promises';
import { AppIdentity } from '../../app/app-identity.js';
import { Backlog } from '../../jobs/upkeep/backlog.js';
import {
  readAgain,
  withAdmin,
  type Message,
  type OffsetRange,
  type TopicState,
} from '../client/index.js';
import { Formats } from '../formats/formats.js';
import { Inbox } from '../inbox/inbox.js';
import { StorageLimit } from '../inbox/storage-limit.js';
import type { Subscription } from '../inbox/subscription.js';
import { KafkaSettings } from '../kafka-settings.js';
import { consumerGroupOf, kafkaNameOf } from '../names.js';
import { Starts } from '../inbox/starts.js';
import { readRanges } from './offsets.js';
import { matcherOf, type Selection } from './selection.js';

const LIMIT_CHECK_MS = 500;

interface RunOptions {
  /** A message that the inbox remembers makes no job. */
  missingOnly?: boolean;
  /** By default all messages. */
  selection?: Selection;
  /** Reads and counts, and stores nothing. */
  dryRun?: boolean;
}

/** What became of the messages of one fetch. */
export interface Reconsumed {
  read: number;
  matched: number;
  jobs: number;
  /** Batches that a selection has left out because their keys and headers cannot be read. */
  unreadable: number;
}

/** Makes jobs of old messages again, beside the live consumer, whose offsets it never moves. */
@Injectable()
export class Reconsumer {
  constructor(
    private readonly settings: KafkaSettings,
    private readonly identity: AppIdentity,
    private readonly inbox: Inbox,
    private readonly backlog: Backlog,
    private readonly starts: Starts,
    private readonly formats: Formats,
  ) {}

  /**
   * Leaves out what the service has not read yet: its live consumer will. `missingOnly` also leaves
   * out what lies before the consumer's start, which the inbox does not know and is not missing.
   */
  plan(
    subscription: Subscription,
    times: { from: number; to?: number },
    { missingOnly = false } = {},
  ): Promise<OffsetRange[]> {
    const group = consumerGroupOf(this.settings, this.identity, subscription);
    const name = kafkaNameOf(this.settings, subscription);
    return withAdmin(this.settings, async (admin) => {
      const topic = await admin.describeTopic(name);
      if (!topic) throw new Error(`Kafka has no topic "${name}"`);
      const starts = missingOnly ? await this.starts.of(subscription, topic) : undefined;
      return (await readRanges(admin, group, topic, times))
        .map((it) => ({ ...it, start: Math.max(it.start, starts?.get(it.partition) ?? 0) }))
        .filter(({ start, end }) => start < end);
    });
  }

  /** Keeps to the same storage limit as the live consumer. */
  run(
    subscription: Subscription,
    ranges: OffsetRange[],
    signal: AbortSignal,
    onProgress: (counts: Reconsumed) => void,
    { missingOnly = false, selection, dryRun = false }: RunOptions = {},
  ): Promise<void> {
    const { settings } = this;
    const limit = new StorageLimit(settings.INBOX_STORAGE_LIMIT, () =>
      this.backlog.of(subscription.type),
    );
    const store = async (messages: Message[], { id }: TopicState): Promise<number> => {
      while (limit.isReached()) await setTimeout(LIMIT_CHECK_MS, undefined, { signal });
      signal.throwIfAborted();
      const options = { again: !missingOnly, topicId: id };
      const { jobs, size } = await this.inbox.store(subscription, messages, options);
      limit.isReached(size);
      return jobs;
    };
    const matches = selection && matcherOf(selection);
    const select = async (messages: Message[]): Promise<Message[]> => {
      if (!matches) return messages;
      const reader = await this.formats.readerFor(subscription, messages);
      return messages.filter((it) => !it.unreadable && matches(it, reader));
    };
    const onMessages = async (messages: Message[], state: TopicState): Promise<void> => {
      const matched = await select(messages);
      onProgress({
        read: messages.length,
        matched: matched.length,
        jobs: dryRun || matched.length === 0 ? 0 : await store(matched, state),
        unreadable: matches ? messages.filter((it) => it.unreadable).length : 0,
      });
    };
    const service = this.identity.id;
    const topic = kafkaNameOf(settings, subscription);
    return readAgain(settings, {
      service,
      topic,
      ranges,
      signal,
      room: this.inbox.room,
      onMessages,
    });
  }
}
