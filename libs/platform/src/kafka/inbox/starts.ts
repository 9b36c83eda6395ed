import { Injectable } from '@nestjs/common';
import { AppIdentity } from '../../app/app-identity.js';
import { LibraryPool } from '../../database/library-pool.js';
import { idsDiffer, type Admin, type TopicState } from '../client/index.js';
import { SavedPlaces } from './saved-places.js';
import type { Subscription } from './subscription.js';
import { KafkaSettings } from '../kafka-settings.js';
import { consumerGroupOf, kafkaNameOf } from '../names.js';
import { committedBy, findOffsets, type Offsets } from '../start/find-offsets.js';

const READ = {
  name: 'read consumer start',
  text: `
    SELECT topic_id AS "topicId", offsets FROM waybill.consumer_start
    WHERE topic = $1 AND consumer_group = $2`,
};

// The first instance to get here decides for all.
const RECORD = {
  name: 'record consumer start',
  text: 'INSERT INTO waybill.consumer_start VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING',
};

const OLDEST: Offsets = new Map();

interface Row {
  topicId: string | null;
  offsets: [partition: number, offset: number][];
}

/**
 * Where each consumer began. It is decided once and kept in Postgres. Asking Kafka for the end
 * whenever a partition has no commit would skip messages: after a restart before the first one, in
 * a partition added later, in a topic made again, and once a stopped group's offsets have expired.
 */
@Injectable()
export class Starts {
  private readonly rows = new Map<string, Row>();

  constructor(
    private readonly settings: KafkaSettings,
    private readonly identity: AppIdentity,
    private readonly pool: LibraryPool,
  ) {}

  /** The offsets that count where the group has committed none. Undefined until they are decided. */
  async of(subscription: Subscription, topic: TopicState): Promise<Offsets | undefined> {
    const row = await this.read(subscription);
    if (!row) return subscription.from ? undefined : OLDEST;
    return idsDiffer(row.topicId, topic.id) ? OLDEST : new Map(row.offsets);
  }

  /** Where the consumer has got to since. */
  savedPlaces(subscription: Subscription): SavedPlaces {
    return new SavedPlaces(this.pool, this.keyOf(subscription));
  }

  /** Decides, unless that has been done. It rejects, with the reason, while it is too early. */
  async decide(admin: Admin, subscription: Subscription): Promise<void> {
    const { from } = subscription;
    if (!from || (await this.read(subscription))) return;
    const name = kafkaNameOf(this.settings, subscription);
    const topic = await admin.describeTopic(name);
    let offsets = OLDEST;
    if (topic) {
      const group = consumerGroupOf(this.settings, this.identity, subscription);
      const hasBegun = (await committedBy(admin, group, topic)).size > 0;
      if (!hasBegun) offsets = await findOffsets(admin, topic, from);
    } else if (from !== 'latest') {
      // For `latest` there is nothing to wait for: all that the topic will hold comes after now.
      throw new Error(`Topic "${name}" does not exist`);
    }
    const values = [topic?.id ?? null, JSON.stringify([...offsets])];
    await this.pool.run(RECORD, [...this.keyOf(subscription), ...values]);
  }

  private async read(subscription: Subscription): Promise<Row | undefined> {
    const known = this.rows.get(subscription.name);
    if (known || !subscription.from) return known;
    const [row] = await this.pool.run<Row>(READ, this.keyOf(subscription));
    if (row) this.rows.set(subscription.name, row);
    return row;
  }

  private keyOf(subscription: Subscription): [topic: string, group: string] {
    return [subscription.name, consumerGroupOf({}, this.identity, subscription)];
  }
}
