// An app as `nest new` and a year's work leave it: it makes itself, and opens its own database.
import { attachService, ServiceModule } from '@app/platform/service';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { getDataSourceToken, TypeOrmModule } from '@nestjs/typeorm';
import { onTestFinished, vi } from 'vitest';
import { createTestDatabase } from '../../../libs/platform/src/testing/test-database.js';
import { unique } from '../../support/service.js';

/** The app's root module. Of the library's settings, the process has only KAFKA_BROKERS and `env`. */
export async function rootModule({ imports = [], service = {}, env = {}, ...parts }: any = {}) {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const unset = { PORT: undefined, AUTH_MODE: undefined, DATABASE_URL: undefined };
  for (const [name, value] of Object.entries<string>({ ...unset, ...env })) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());

  @Module({
    imports: [
      TypeOrmModule.forRoot({ type: 'postgres', url: database.url }),
      ServiceModule.forRoot({
        name: unique('legacy'),
        dataSource: getDataSourceToken(),
        ...service,
      }),
      ...imports,
    ],
    ...parts,
  })
  class AppModule {}
  return AppModule;
}

export async function create(module, options = {}) {
  const app = await NestFactory.create<NestExpressApplication>(module, {
    logger: false,
    abortOnError: false,
    ...options,
  });
  const close = app.close;
  let closing: Promise<void> | undefined;
  const stop = () => (closing ??= close());
  onTestFinished(stop);
  return { app, stop };
}

/** `main` is what the app's own `main.ts` does before it attaches the service. */
export async function start(
  module,
  main: (app: NestExpressApplication) => unknown = () => {},
  options = {},
) {
  const { app, stop } = await create(module, options);
  await main(app);
  await attachService(app);
  await app.listen(0, '127.0.0.1');
  const url = await app.getUrl();
  const ask = (path: string, { json, headers }: any = {}) =>
    fetch(url + path, {
      headers: { 'content-type': 'application/json', ...headers },
      ...(json && { method: 'POST', body: typeof json === 'string' ? json : JSON.stringify(json) }),
    });
  const text = async (path: string, init?) => (await ask(path, init)).text();
  return { app, stop, url, ask, text };
}
