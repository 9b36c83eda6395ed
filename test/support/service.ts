import { Module } from '@nestjs/common';
import { Jobs } from '@app/platform/jobs';
import { Outbox } from '@app/platform/kafka';
import { ServiceModule } from '@app/platform/service';
import { randomBytes } from 'node:crypto';
import { DataSource } from 'typeorm';
import { Executor } from '../../libs/platform/src/jobs/executor/executor.js';
import { launchService } from '../../libs/platform/src/service/start-service.js';
import { createMigratedDatabase } from '../../libs/platform/src/testing/test-database.js';

/** A name for a service or topic that no other test uses. */
export const unique = (prefix: string) => `${prefix}-${randomBytes(4).toString('hex')}`;

/** A service on real Postgres and Kafka, whose instances all run in the test's process. */
export async function createService(options) {
  const { name = unique('test'), controllers = [], providers = [], env = {}, ...rest } = options;
  const database = await createMigratedDatabase();
  const running = new Set<() => Promise<void>>();

  @Module({ imports: [ServiceModule.forRoot({ name, ...rest })], controllers, providers })
  class AppModule {}

  async function start(overrides = {}) {
    const { app, close } = await launchService(AppModule, {
      PORT: '0',
      AUTH_MODE: 'open',
      LOG_LEVEL: process.env.LOG_LEVEL ?? 'silent',
      DATABASE_URL: database.url,
      KAFKA_BROKERS: process.env.KAFKA_BROKERS,
      ...env,
      ...overrides,
    });
    const stop = async () => {
      if (running.delete(stop)) await close();
    };
    running.add(stop);
    const dataSource = app.get(DataSource);
    return {
      app,
      stop,
      dataSource,
      jobs: app.get(Jobs),
      outbox: app.get(Outbox),
      origins: () => app.get(Executor).origins(),
    };
  }

  async function close() {
    await Promise.all([...running].map((stop) => stop()));
    await database.drop();
  }

  return { name, databaseUrl: database.url, start, close };
}
