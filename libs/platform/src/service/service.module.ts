import {
  Module,
  type DynamicModule,
  type FactoryProvider,
  type ModuleMetadata,
} from '@nestjs/common';
import { AppBaseModule, type AppBaseOptions } from '../app/app-base.module.js';
import { AppIdentity } from '../app/app-identity.js';
import { AuthModule } from '../auth/auth.module.js';
import type { DataSourceRef, GuestOptions } from '../database/apps-data-source.js';
import type { DatabaseOptions } from '../database/database-options.js';
import { DatabaseModule } from '../database/database.module.js';
import { IdempotencyModule } from '../idempotency/idempotency.module.js';
import { JobsModule } from '../jobs/jobs.module.js';
import { KafkaModule } from '../kafka/kafka.module.js';
import type { KafkaTokenProvider } from '../kafka/sign-in/tokens.js';
import { OpsModule } from '../ops/ops.module.js';
import { ProcessModule } from '../process/process.module.js';
import type { Topic } from '../topic/define-topic.js';
import { checkOptionNames } from '../util/option-names.js';
import type { Provided } from '../util/provided.js';
import { WorkersModule } from './workers.module.js';

/** What a service says about itself. Whatever differs between environments is a setting. */
export interface ServiceOptions extends AppBaseOptions, DatabaseOptions {
  /** To change it, run `waybill rename service`, or keep the old one as `id`. */
  name: string;
  /**
   * For an app that has a `TypeOrmModule.forRoot` of its own: the data source that jobs and messages
   * commit with. It takes the place of `DATABASE_URL`, `databasePassword`, `entities`, `migrations`
   * and `typeorm`.
   *
   * @example
   * dataSource: getDataSourceToken()
   */
  dataSource?: DataSourceRef;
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

type OptionsWithDataSource = Omit<ServiceOptions, (typeof OPENING)[number]> & GuestOptions;

/** How `ServiceModule.forRootAsync` gets its options. */
export interface ServiceAsyncOptions {
  /** The modules that export what `inject` lists. */
  imports?: ModuleMetadata['imports'];
  /** The providers that `useFactory` is called with. */
  inject?: FactoryProvider['inject'];
  /** Gives the options of `forRoot`, with `dataSource` among them. */
  useFactory: FactoryProvider<OptionsWithDataSource>['useFactory'];
}

/** The options with which the library opens a data source of its own. */
const OPENING = ['entities', 'migrations', 'typeorm', 'databasePassword'] as const;

const OPTIONS = Symbol('service options');

@Module({})
class ServiceOptionsModule {}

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
    checked('forRoot', options);
    const { dataSource, entities, migrations, typeorm, databasePassword } = options;
    const name = ownerOf(options);
    const database = dataSource
      ? DatabaseModule.forDataSource({ useValue: { name, dataSource } })
      : DatabaseModule.forRoot({ name, entities, migrations, typeorm, databasePassword });
    return assemble({ useValue: options }, [database]);
  }

  /**
   * The same with options from other providers, for an app that has a data source of its own.
   *
   * @example
   * ServiceModule.forRootAsync({
   *   imports: [ConfigModule],
   *   inject: [ConfigService],
   *   useFactory: (config: ConfigService) => ({ name: config.getOrThrow('NAME'), dataSource: getDataSourceToken() }),
   * })
   */
  static forRootAsync(options: ServiceAsyncOptions): DynamicModule {
    checkOptionNames('ServiceModule.forRootAsync()', options, ['imports', 'inject', 'useFactory']);
    const { imports = [], inject = [] } = options;
    const useFactory = async (...injected: unknown[]): Promise<ServiceOptions> => {
      const given = checked('forRootAsync', await options.useFactory(...injected));
      if (given.dataSource) return given;
      throw new TypeError(
        'The factory of ServiceModule.forRootAsync() must give a "dataSource", such as ' +
          'getDataSourceToken(). To have the library open DATABASE_URL, use forRoot().',
      );
    };
    const holder = {
      module: ServiceOptionsModule,
      global: true,
      imports,
      providers: [{ provide: OPTIONS, inject, useFactory }],
      exports: [OPTIONS],
    };
    const provided = { inject: [OPTIONS], useFactory: (given: OptionsWithDataSource) => given };
    const database = DatabaseModule.forDataSource({
      inject: [OPTIONS],
      useFactory: (given: OptionsWithDataSource) => ({ ...given, name: ownerOf(given) }),
    });
    return assemble(provided, [holder, database]);
  }
}

/** Checked here, since the first start writes it into the database for good. */
function ownerOf({ name, id }: AppBaseOptions): string {
  return id === undefined ? name : new AppIdentity(name, id).id;
}

function checked(method: string, options: ServiceOptions): ServiceOptions {
  const subject = `ServiceModule.${method}()`;
  checkOptionNames(subject, options, [
    'name',
    'id',
    'dataSource',
    ...OPENING,
    'publishes',
    'propagate',
    'contextOf',
    'kafkaToken',
    'closedByDefault',
  ]);
  if (!['function', 'undefined'].includes(typeof options.databasePassword)) {
    throw new TypeError(
      `${subject} takes a function as "databasePassword". A fixed password goes in DATABASE_URL.`,
    );
  }
  const idle = options.dataSource && OPENING.find((name) => options[name] !== undefined);
  if (!idle) return options;
  throw new TypeError(
    `${subject} cannot take "${idle}" beside "dataSource". The app opens that data source ` +
      'itself, so its password, entities, migrations and options belong in TypeOrmModule.forRoot().',
  );
}

function assemble(options: Provided<ServiceOptions>, database: DynamicModule[]): DynamicModule {
  return {
    module: ServiceModule,
    imports: [
      AppBaseModule.forProvider(options),
      AuthModule,
      ...database,
      JobsModule,
      KafkaModule.forRoot(options),
      ProcessModule,
      IdempotencyModule,
      OpsModule,
      WorkersModule,
    ],
  };
}
