import type { INestApplication } from '@nestjs/common';
import { Handlers } from '../jobs/handlers.js';
import { metaOf, type Job } from '../jobs/job.js';
import { resolvePolicy } from '../jobs/policy.js';
import { TopicBacklog } from '../kafka/admin/topic-backlog.js';
import type { Message } from '../kafka/client/index.js';
import { Formats } from '../kafka/formats/formats.js';
import { RegistrySettings } from '../kafka/formats/registry-settings.js';
import { Inbox } from '../kafka/inbox/inbox.js';
import type { Subscription } from '../kafka/inbox/subscription.js';
import { PUBLISHED_TOPICS, publishJobType } from '../kafka/outbox/outbox.js';
import { Relay } from '../kafka/outbox/relay.js';
import type { Topic } from '../topic/define-topic.js';
import { Budget } from '../util/budget.js';
import { partitionOf } from '../util/partition.js';
import { DeliveredTexts } from './delivered-texts.js';

/** A message on its way to a consumer. Text is taken as it is, whatever the topic's format. */
export interface Sent {
  key: string | Buffer | null;
  value: string | Buffer | null;
  headers?: Record<string, string | Buffer>;
  record?: string;
}

/** What stands in for Kafka at one app: it takes what the outbox sends, and feeds the inbox. */
export class TestTopics {
  /** Those who get what the app publishes. An app that is tested alone has none. */
  readers: TestTopics[] = [];

  private readonly inbox: Inbox;
  private readonly texts: DeliveredTexts;
  private readonly published: Job[] = [];
  private readonly unread = new Map<Subscription, Message[]>();
  private readonly reading = new Budget(1);
  private offset = 0;

  constructor(private readonly app: INestApplication) {
    this.inbox = app.get(Inbox);
    this.texts = new DeliveredTexts(app.get(Formats));
    app.get(TopicBacklog).hasRead = () => this.read().then(() => true);
    for (const topic of app.get<Topic[]>(PUBLISHED_TOPICS)) {
      const type = publishJobType(topic.name);
      const run = async (jobs: Job[]): Promise<void> => this.publish(topic, jobs);
      app.get(Handlers).add({ type, queue: type, policy: resolvePolicy(type, {}, true), run });
    }
  }

  /** The topics that have messages for the app. */
  get waiting(): string[] {
    return [...this.unread.keys()].map(({ name }) => name);
  }

  consumes(topic: string): boolean {
    return this.inbox.subscriptions.has(topic);
  }

  /** The outbox's jobs that have been sent. */
  sentTo(topic: string): Job[] {
    return this.published.filter((job) => job.type === publishJobType(topic));
  }

  /** Keeps a message until the next `read`. */
  append(topic: string, { key, value, headers = {}, record }: Sent): void {
    const subscription = this.inbox.subscriptions.get(topic);
    if (!subscription) throw new Error(`This app has no handler for topic "${topic}"`);
    const message = {
      partition: partitionOf(key ?? '', subscription.partitions ?? 1),
      offset: String(this.offset++),
      timestamp: String(Date.now()),
      key: key === null ? null : Buffer.from(key),
      value: value === null ? null : Buffer.from(value),
      headers: new Map(Object.entries(headers).map(([name, it]) => [name, [Buffer.from(it)]])),
    };
    if (typeof key === 'string') this.texts.addKey(message.key as Buffer);
    if (typeof value === 'string') this.texts.addValue(message.value as Buffer, record);
    const messages = this.unread.get(subscription) ?? [];
    messages.push(message);
    this.unread.set(subscription, messages);
  }

  /** Stores the messages that wait, as the consumers would. Calls take turns, to keep the order. */
  read(): Promise<void> {
    return this.reading.run(async () => {
      for (const [subscription, messages] of this.unread) {
        this.unread.delete(subscription);
        await this.inbox.store(subscription, messages);
      }
    });
  }

  private publish(topic: Topic, jobs: Job[]): void {
    const readers = this.readers.filter((it) => it.consumes(topic.name));
    // All are encoded first, so that a batch which fails has sent nothing.
    const messages = readers.length > 0 ? jobs.map((job) => this.encode(topic, job)) : [];
    for (const reader of readers) for (const it of messages) reader.append(topic.name, it);
    this.published.push(...jobs);
  }

  private encode({ name, encoding, partitions }: Topic, job: Job): Sent {
    const relay = this.app.get(Relay);
    const isJson = (encoding?.format ?? 'json') === 'json';
    if (isJson || this.app.get(RegistrySettings).SCHEMA_REGISTRY_URL) {
      return relay.toMessage(name, partitions, job);
    }
    // With no registry it goes as JSON, as in `deliver`. A tombstone has the same headers.
    const { headers } = relay.toMessage(name, partitions, { ...job, payload: 'null' });
    const { key = job.group } = metaOf(job);
    return { key, value: job.payload === 'null' ? null : job.payload, headers };
  }
}
