import { Module, type DynamicModule } from '@nestjs/common';
import type { Topic } from '../topic/define-topic.js';
import { partOf, type Provided } from '../util/provided.js';
import { TopicBacklog } from './admin/topic-backlog.js';
import { Backfills } from './backfill/backfills.js';
import { Formats } from './formats/formats.js';
import { RegistrySettings } from './formats/registry-settings.js';
import { Inbox } from './inbox/inbox.js';
import { KafkaSettings } from './kafka-settings.js';
import { KeySpread } from './outbox/key-spread.js';
import { Outbox, PUBLISHED_TOPICS } from './outbox/outbox.js';
import { Relay } from './outbox/relay.js';
import type { KafkaTokenProvider } from './sign-in/tokens.js';
import { Starts } from './inbox/starts.js';
import { Topics } from './topics.js';

interface KafkaOptions {
  publishes?: Topic[];
  kafkaToken?: KafkaTokenProvider;
}

const OPTIONS = Symbol('Kafka options');

@Module({})
export class KafkaModule {
  static forRoot(options: Provided<KafkaOptions>): DynamicModule {
    const published = { provide: PUBLISHED_TOPICS, ...partOf(options, (it) => it.publishes ?? []) };
    const providers = [
      published,
      KafkaSettings,
      RegistrySettings,
      Formats,
      Outbox,
      KeySpread,
      Relay,
      Inbox,
      Topics,
      Starts,
      TopicBacklog,
      Backfills,
    ];
    const tokens = {
      provide: Symbol('tokens'),
      inject: [KafkaSettings, OPTIONS],
      useFactory: (settings: KafkaSettings, { kafkaToken }: KafkaOptions) =>
        settings.tokens(kafkaToken) ?? null,
    };
    return {
      module: KafkaModule,
      global: true,
      providers: [...providers, tokens, { provide: OPTIONS, ...options }],
      exports: providers,
    };
  }
}
