import { Module, type DynamicModule } from '@nestjs/common';
import { AppBaseModule, type AppBaseOptions } from '../app/app-base.module.js';
import { AuthModule } from '../auth/auth.module.js';
import { DatabaseModule, type DatabaseOptions } from '../database/database.module.js';
import { JobsModule } from '../jobs/jobs.module.js';
import { KafkaModule } from '../kafka/kafka.module.js';
import type { KafkaTokenProvider } from '../kafka/sign-in/tokens.js';
import { OpsModule } from '../ops/ops.module.js';
import { ProcessModule } from '../process/process.module.js';
import type { Topic } from '../topic/define-topic.js';
import { checkOptionNames } from '../util/option-names.js';
import { Workers } from './workers.js';

/** What a service says about itself. Whatever differs between environments is a setting. */
export interface ServiceOptions extends AppBaseOptions, DatabaseOptions {
  /** Names the service's consumer groups, and the owner of its database. */
  name: string;
  /** The topics that it may publish. Those that it consumes follow from its handlers. */
  publishes?: Topic[];
  /**
   * Gets the token that the service signs in to Kafka with. It is called only where
   * `KAFKA_SASL_MECHANISM` is `oauthbearer` and `KAFKA_OAUTH_TOKEN_URL` is not set.
   *
   * @example
   * kafkaToken: async () => ({ value: await readFile('/var/run/secrets/kafka/token', 'utf8') })
   */
  kafkaToken?: KafkaTokenProvider;
}

/** Makes an app a service: a database, jobs, the inbox and the outbox, injectable everywhere. */
@Module({})
export class ServiceModule {
  /**
   * Import it once, in the service's root module.
   *
   * @example
   * ServiceModule.forRoot({ name: 'billing', entities: [Invoice], migrations, publishes: [Invoices] })
   */
  static forRoot(options: ServiceOptions): DynamicModule {
    checkOptionNames('ServiceModule.forRoot()', options, [
      'name',
      'entities',
      'migrations',
      'typeorm',
      'publishes',
      'propagate',
      'contextOf',
      'kafkaToken',
      'closedByDefault',
    ]);
    const {
      name,
      propagate,
      contextOf,
      publishes = [],
      kafkaToken,
      closedByDefault,
      ...database
    } = options;
    return {
      module: ServiceModule,
      imports: [
        AppBaseModule.forRoot({ name, propagate, contextOf, closedByDefault }),
        AuthModule,
        DatabaseModule.forRoot({ name, ...database }),
        JobsModule,
        KafkaModule.forRoot(publishes, kafkaToken),
        ProcessModule,
        OpsModule,
      ],
      providers: [Workers],
    };
  }
}
