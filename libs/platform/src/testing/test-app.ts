import type { Abstract, INestApplication, Type } from '@nestjs/common';
import { ServiceDataSource } from '../database/database.js';
import type { AppModule } from '../app/create-app.js';
import type { JobDefinition } from '../jobs/define-job.js';
import { Jobs, type EnqueueOptions } from '../jobs/enqueue/jobs.js';
import { metaOf } from '../jobs/job.js';
import type { PublishOptions } from '../kafka/outbox/outbox.js';
import type { Topic } from '../topic/define-topic.js';
import { delayMillis, type Delay } from '../util/duration.js';
import { advance, drain, type DrainOptions } from './drain.js';
import { TestClient, TestUsers, type TestUser } from './test-client.js';
import { startTestService, type TestAppOptions, type TestService } from './test-service.js';

/**
 * Starts a service on a database of its own, with no broker. Jobs run only in `drain()` and
 * `advance()`. The database is made on the server at `POSTGRES_URL`, also where the app has a
 * `TypeOrmModule.forRoot` of its own.
 *
 * @example
 * const app = await createTestApp(AppModule);
 * onTestFinished(() => app.close());
 *
 * await app.deliver(Orders, order);
 * await app.drain();
 * expect(app.published(Invoices)).toHaveLength(1);
 */
export async function createTestApp(
  module: AppModule,
  options: TestAppOptions = {},
): Promise<TestApp> {
  return new TestApp(await startTestService(module, options));
}

/** What a delivered message can carry besides its key and its value. */
export interface DeliverOptions extends PublishOptions {
  /** The name of its record, for a contract that has no `recordField` to say it. */
  record?: string;
}

/** A running service. Its own `graphql` and `fetch` send no token, which open mode does not need. */
export class TestApp extends TestClient {
  private readonly app: INestApplication;

  /** `system` has the services that share its clock. */
  constructor(
    private readonly service: TestService,
    private readonly system = [service],
    private readonly users = new TestUsers(),
  ) {
    super(service.url);
    this.app = service.app;
    users.admitTo(service.app);
  }

  /**
   * Gives one of the app's providers.
   *
   * @example
   * const orders = await app.get(DataSource).manager.find(Order);
   */
  get<T>(token: Type<T> | Abstract<T> | string | symbol): T {
    return this.app.get<T>(token);
  }

  /** Stores a message as the topic's consumer would. `key` is for a contract that has none. */
  deliver<T>(
    topic: Topic<T>,
    message: NoInfer<NonNullable<T>>,
    options: DeliverOptions & { key?: string } = {},
  ): Promise<void> {
    const key = options.key ?? (topic.keyless ? null : topic.key(message));
    return this.deliverRaw(topic.name, key, topic.codec.encode(message), options);
  }

  /**
   * The same for bytes: a tombstone, a message of an older contract, or an invalid one. Text is
   * taken as JSON whatever the topic's format, so only a Buffer may need a schema registry.
   */
  async deliverRaw(
    topic: string,
    key: string | Buffer | null,
    value: string | Buffer | null,
    { headers, record }: DeliverOptions = {},
  ): Promise<void> {
    this.service.topics.append(topic, { key, value, headers, record });
    await this.service.topics.read();
  }

  /** Enqueues a job in a transaction of its own. It runs in a later `drain()` or `advance()`. */
  async enqueue<T>(
    job: JobDefinition<T>,
    payload: NoInfer<T>,
    options?: EnqueueOptions,
  ): Promise<void> {
    await this.app
      .get(ServiceDataSource)
      .transaction((tx) => this.app.get(Jobs).enqueue(tx, job, payload, options));
  }

  /**
   * Runs jobs, and those that they enqueue, until none can run. Then it throws the errors of those
   * that failed, if any did.
   *
   * @example
   * await expect(app.drain()).rejects.toThrow('The bank is down');
   * await app.drain({ skipWaits: true });
   */
  drain(options: DrainOptions = {}): Promise<void> {
    return drain([this.service], options);
  }

  /**
   * Moves the jobs' clock on, and runs the timers, retries and recurring jobs that fall due on the
   * way, each moment's to their end before the next. Then it throws the errors of the jobs that
   * died or are still failing.
   *
   * @example
   * await app.advance('15m');
   */
  async advance(time: Delay): Promise<void> {
    await advance(this.system, delayMillis(time));
  }

  /** The time by the jobs' clock: the real one, and all that `advance` has added. */
  now(): Date {
    return this.service.clock.now();
  }

  /** What the outbox has sent in all drains so far, in order for each key. */
  published<T>(topic: Topic<T>): T[] {
    return this.service.topics.sentTo(topic.name).map((job) => topic.codec.decode(job.payload));
  }

  /** For each of `published(topic)`, its context and the headers that `publish` was given. */
  publishedHeaders(topic: Topic): Record<string, string>[] {
    return this.service.topics
      .sentTo(topic.name)
      .map(metaOf)
      .map(({ context, headers }) => ({ ...context, ...headers }));
  }

  /**
   * Calls the app as a user who has just these scopes, or with `null` as one who has no token.
   *
   * @example
   * await app.as({ subject: 'ann', scopes: ['orders:write'] }).graphql(PLACE_ORDER);
   */
  as(user: TestUser | null): TestClient {
    return new TestClient(this.url, this.users.headersOf(user));
  }

  /** Stops the app, restores `process.env` and drops the database. */
  close(): Promise<void> {
    return this.service.close();
  }
}
