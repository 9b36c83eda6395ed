import { Inject, Injectable, NotFoundException } from '@nestjs/common';
import { isUtf8 } from 'node:buffer';
import { AppIdentity } from '../../app/app-identity.js';
import { readAgain, type Message, type Place } from '../../kafka/client/index.js';
import { Formats } from '../../kafka/formats/formats.js';
import { Inbox } from '../../kafka/inbox/inbox.js';
import { KafkaSettings } from '../../kafka/kafka-settings.js';
import { consumerGroupOf, kafkaNameOf } from '../../kafka/names.js';
import { PUBLISHED_TOPICS } from '../../kafka/outbox/outbox.js';
import type { Topic } from '../../topic/define-topic.js';
import { describeError } from '../../util/errors.js';
import type { EntryPage, MessagePlace, MessageValue } from '../api/history.js';
import { OpsPool } from '../ops-pool.js';
import { placeOf } from './entries.js';

const KAFKA_TIMEOUT_MS = 8000;

const MESSAGE_OF =
  'SELECT message FROM waybill.history WHERE id = $1 AND message IS NOT NULL LIMIT 1';

const PLACES = `
  SELECT topic, topic_id AS "topicId", places
  FROM unnest($1::text[], $2::text[]) AS it (topic, consumer_group)
  JOIN waybill.consumer_place USING (topic, consumer_group)`;

/** What history leaves to Kafka: the values of messages, and how far the service has read. */
@Injectable()
export class Messages {
  constructor(
    private readonly pool: OpsPool,
    private readonly inbox: Inbox,
    private readonly formats: Formats,
    private readonly settings: KafkaSettings,
    private readonly identity: AppIdentity,
    @Inject(PUBLISHED_TOPICS) private readonly published: Topic[],
  ) {}

  /** From the copy of the offsets in Postgres, so that it answers while Kafka does not. */
  async reads(): Promise<EntryPage['reads']> {
    const { latest } = this.inbox.topicIds;
    // No copy is kept for a topic that has no id, so nothing can be said of it.
    const subscriptions = [...this.inbox.subscriptions.values()].filter(
      ({ name }) => !latest.has(name) || latest.get(name),
    );
    type Row = { topic: string; topicId: string; places: Record<string, Place> };
    const rows = await this.pool.run<Row>({ text: PLACES }, [
      subscriptions.map(({ name }) => name),
      subscriptions.map((it) => consumerGroupOf({}, this.identity, it)),
    ]);
    return Object.fromEntries(
      subscriptions.map(({ name }) => {
        const id = latest.get(name);
        const row = rows.find((it) => it.topic === name && (!id || it.topicId === id));
        const places = Object.entries(row?.places ?? {});
        return [name, Object.fromEntries(places.map(([n, { offset }]) => [n, offset]))];
      }),
    );
  }

  /** Only of a message that has an entry here, so that a caller reads nothing else of a topic. */
  async valueOf(id: string): Promise<MessageValue> {
    const [row] = await this.pool.run<{ message: string }>({ text: MESSAGE_OF }, [id]);
    if (!row) throw new NotFoundException(`History has no message for the job ${id}.`);
    const { place, timestamp } = placeOf(row.message);
    const topic =
      this.inbox.subscriptions.get(place.topic) ??
      this.published.find(({ name }) => name === place.topic);
    if (!topic) return { gone: `This release no longer uses the topic "${place.topic}"` };

    const message = await this.fetch(kafkaNameOf(this.settings, topic), place);
    if (!message) return { gone: 'It has expired in Kafka, or compaction has removed it' };
    const isSame = timestamp
      ? message.timestamp === timestamp
      : message.headers?.get('ce_id')?.at(-1)?.toString() === id;
    if (!isSame && !message.unreadable) {
      return { gone: 'Kafka has another message at its offset, so the topic has been made again' };
    }

    const { value, headers } = message;
    if (!value) return { value: null, encoding: 'utf8' };
    const reader = await this.formats.readerFor(topic, [message]);
    try {
      return { value: reader.value(value, headers), encoding: 'utf8' };
    } catch {
      // Its entry has the reason.
      const encoding = isUtf8(value) ? 'utf8' : 'base64';
      return { value: value.toString(encoding), encoding };
    }
  }

  private async fetch(topic: string, place: MessagePlace): Promise<Message | undefined> {
    const { partition, offset } = place;
    const signal = AbortSignal.timeout(KAFKA_TIMEOUT_MS);
    let found: Message | undefined;
    await readAgain(this.settings, {
      service: this.identity.id,
      topic,
      ranges: [{ partition, start: offset, end: offset + 1 }],
      signal,
      room: this.inbox.room,
      onMessages: (messages) => {
        found ??= messages.find((it) => Number(it.offset) === offset);
        return Promise.resolve();
      },
    }).catch((error: unknown) => {
      const why = signal.aborted ? `no answer within ${KAFKA_TIMEOUT_MS / 1000} s` : undefined;
      throw new Error(`Kafka: ${why ?? describeError(error)}`);
    });
    return found;
  }
}
