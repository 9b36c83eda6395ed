import type { Abstract, INestApplication, Type } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { createApp, type AppModule } from '../app/create-app.js';
import type { JobDefinition } from '../jobs/define-job.js';
import { Jobs } from '../jobs/enqueue/jobs.js';
import { Handlers } from '../jobs/handlers.js';
import type { Job } from '../jobs/job.js';
import { resolvePolicy } from '../jobs/policy.js';
import { Inbox } from '../kafka/inbox/inbox.js';
import { PUBLISHED_TOPICS, publishJobType } from '../kafka/outbox/outbox.js';
import { serve } from '../service/start-service.js';
import type { Variables } from '../settings/environment.js';
import type { Topic } from '../topic/define-topic.js';
import { partitionOf } from '../util/partition.js';
import { Drainer, type DrainOptions } from './drain.js';
import { revealCauses } from './reveal-causes.js';
import { createTestDatabase, type TestDatabase } from './test-database.js';

// The broker's address is only there to pass validation. Nothing connects to it.
const DEFAULTS = { PORT: '0', AUTH_MODE: 'open', LOG_LEVEL: 'silent', KAFKA_BROKERS: 'unused:0' };

// Taken now, so that a test may mock the calls that its handlers make.
const { fetch } = globalThis;

export interface GraphqlReply<Data> {
  data?: Data | null;
  errors?: { message: string; extensions?: Record<string, unknown> }[];
}

/** Starts a service on a database of its own, with no broker. Jobs run only in `drain()`. */
export async function createTestApp(
  module: AppModule,
  { env }: { env?: Variables } = {},
): Promise<TestApp> {
  const database = await createTestDatabase();
  let app: INestApplication | undefined;
  try {
    app = await createApp(module, { ...DEFAULTS, DATABASE_URL: database.url, ...env });
    revealCauses(app);
    await serve(app, { start: () => undefined, stop: () => Promise.resolve() });
    return new TestApp(app, database, await app.getUrl());
  } catch (error) {
    await app?.close();
    await database.drop();
    throw error;
  }
}

export class TestApp {
  private readonly drainer: Drainer;
  private readonly sent: Job[] = [];
  private offset = 0;

  constructor(
    private readonly app: INestApplication,
    private readonly database: TestDatabase,
    readonly url: string,
  ) {
    this.drainer = new Drainer(app);
    const run = async (jobs: Job[]): Promise<void> => void this.sent.push(...jobs);
    for (const { name } of app.get<Topic[]>(PUBLISHED_TOPICS)) {
      const type = publishJobType(name);
      app.get(Handlers).add({ type, queue: type, policy: resolvePolicy(type, {}, true), run });
    }
  }

  get<T>(token: Type<T> | Abstract<T> | string | symbol): T {
    return this.app.get<T>(token);
  }

  /** Stores a message as the topic's consumer would. */
  deliver<T>(topic: Topic<T>, message: NoInfer<NonNullable<T>>): Promise<void> {
    return this.deliverRaw(topic.name, topic.key(message), topic.codec.encode(message));
  }

  /** The same for bytes: a tombstone, a message of an older contract, or an invalid one. */
  async deliverRaw(topic: string, key: string, value: string | Buffer | null): Promise<void> {
    const inbox = this.app.get(Inbox);
    const subscription = inbox.subscriptions.get(topic);
    if (!subscription) throw new Error(`This app has no handler for topic "${topic}"`);
    const message = {
      partition: partitionOf(key, subscription.partitions ?? 1),
      offset: String(this.offset++),
      timestamp: String(Date.now()),
      key: Buffer.from(key),
      value: value === null ? null : Buffer.from(value),
    };
    await inbox.store(subscription, [message]);
  }

  async enqueue<T>(job: JobDefinition<T>, payload: NoInfer<T>): Promise<void> {
    await this.app
      .get(DataSource)
      .transaction((tx) => this.app.get(Jobs).enqueue(tx, job, payload));
  }

  /** Runs jobs until none can run. Then it throws the errors of those that failed, if any did. */
  drain(options: DrainOptions = {}): Promise<void> {
    return this.drainer.drain(options);
  }

  /** What the outbox has sent in all drains so far, in order for each key. */
  published<T>(topic: Topic<T>): T[] {
    const type = publishJobType(topic.name);
    return this.sent
      .filter((job) => job.type === type)
      .map((job) => topic.codec.decode(job.payload));
  }

  async graphql<Data = Record<string, unknown>>(
    query: string,
    variables?: object,
  ): Promise<GraphqlReply<Data>> {
    const response = await fetch(`${this.url}/graphql`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ query, variables }),
    });
    return (await response.json()) as GraphqlReply<Data>;
  }

  async close(): Promise<void> {
    await this.app.close();
    await this.database.drop();
  }
}
