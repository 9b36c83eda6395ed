// What an app sets up globally reaches its own routes, and leaves the library's alone.
import { Public, Scopes } from '@app/platform/auth';
import { defineJob, OnJob } from '@app/platform/jobs';
import { ServiceModule } from '@app/platform/service';
import { Environment } from '@app/platform/settings';
import { createTestApp, type TestApp } from '@app/platform/testing';
import { All, Body, Catch, Controller, Get, Module, Post } from '@nestjs/common';
import { APP_GUARD, APP_INTERCEPTOR } from '@nestjs/core';
import { Test } from '@nestjs/testing';
import { map } from 'rxjs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { launchService } from '../../libs/platform/src/service/start-service.js';
import { createTestDatabase } from '../../libs/platform/src/testing/test-database.js';

const Ping = defineJob('ping', { schema: z.object({}), group: () => 'ping' });
const NO_BROKER = { PORT: '0', AUTH_MODE: 'open', LOG_LEVEL: 'silent', KAFKA_BROKERS: 'unused:0' };

@Controller()
class Handlers {
  @OnJob(Ping)
  ping() {}
}

@Controller('notes')
class Notes {
  @Get(':id')
  read() {
    return 'a note';
  }

  @Post()
  @Scopes('notes:write')
  write(@Body() note) {
    return note;
  }
}

function moduleOf({ controllers = [], providers = [], ...service }: any) {
  @Module({
    imports: [ServiceModule.forRoot({ name: 'stock', ...service })],
    controllers,
    providers,
  })
  class AppModule {}
  return AppModule;
}

async function start(module, options = {}) {
  const app = await createTestApp(moduleOf(module), options);
  onTestFinished(() => app.close());
  return app;
}

describe('with global enhancers, a prefix, versions and a parser', () => {
  @Catch()
  class Teapot {
    catch(_, host) {
      host.switchToHttp().getResponse().status(418).json('teapot');
    }
  }

  let app: TestApp;
  beforeAll(async () => {
    const wrap = { intercept: (_, next) => next.handle().pipe(map((data) => ({ data }))) };
    const providers = [{ provide: APP_INTERCEPTOR, useValue: wrap }];
    app = await createTestApp(moduleOf({ controllers: [Notes, Handlers], providers }), {
      configure: async (nest) => {
        await Promise.resolve();
        nest.setGlobalPrefix('api').enableVersioning({ type: 0, defaultVersion: '1' });
        nest.useBodyParser('raw', { type: '*/*' });
        nest.useGlobalGuards({
          canActivate: (it) => it.switchToHttp().getRequest().headers.key === 'k',
        });
        nest.useGlobalPipes({ transform: () => 'piped' });
        nest.useGlobalFilters(new Teapot());
      },
    });
  });
  afterAll(() => app.close());

  test("the app's routes have them", async () => {
    expect((await app.fetch('/api/v1/notes/1')).status).toBe(418);
    const response = await app.fetch('/api/v1/notes', { json: {}, headers: { key: 'k' } });
    expect(await response.json()).toEqual({ data: 'piped' });
  });

  test("the library's routes do not, and keep their own checks", async () => {
    expect(await (await app.fetch('/ops/search', { json: { limit: 1 } })).json()).toEqual([]);
    expect(await (await app.fetch('/health/live')).json()).toEqual({ status: 'ok' });
    expect((await app.fetch('/ops/search', { json: { limit: 0 } })).status).toBe(400);
    expect(
      (await app.fetch('/ops/actions/skip', { json: { error: 'x'.repeat(40_000) } })).status,
    ).toBe(413);
    expect((await app.as({ scopes: [] }).fetch('/ops/status')).status).toBe(403);
  });

  test('a guard that was written for HTTP fails no job', async () => {
    await app.enqueue(Ping, {});
    await expect(app.drain()).resolves.toBeUndefined();
  });
});

test.for([
  [undefined, []],
  [true, ['provided', 'configured']],
] as const)(
  'with inheritAppConfig %s, a handler has the guards %j',
  async ([inheritAppConfig, expected]) => {
    const ran: string[] = [];
    const guard = (name: string) => ({ canActivate: () => ran.push(name) > 0 });
    const app = await start(
      { controllers: [Handlers], providers: [{ provide: APP_GUARD, useValue: guard('provided') }] },
      {
        inheritAppConfig,
        configure: (nest) => nest.useGlobalGuards(guard('configured')),
      },
    );
    await app.enqueue(Ping, {});
    await app.drain();
    expect(ran).toEqual(expected);
  },
);

test("a catch-all route hides none of the library's, and a method decides before its class", async () => {
  @Controller()
  @Public()
  class Pages {
    @Get('health/ready')
    ready() {
      return 'mine';
    }

    @Get('private')
    @Scopes()
    hidden() {}

    @All('*path')
    page() {
      return 'a page';
    }
  }
  @Controller('admin')
  @Scopes('admin')
  class Admin {
    @Get('sign-in')
    @Public()
    signIn() {
      return 'sign in';
    }
  }
  const app = await start({ controllers: [Admin, Pages] });
  const text = async (path: string) => (await app.as(null).fetch(path)).text();

  expect(await text('/about')).toBe('a page');
  expect(await text('/admin/sign-in')).toBe('sign in');
  expect(await text('/private')).toContain('Unauthorized');
  expect(await text('/metrics')).toContain('waybill_');
  expect(await text('/health/live')).toBe('{"status":"ok"}');
  expect(await text('/health/ready')).toBe('mine');
  expect(await text('/ops/status')).toContain('401');
});

test('each lifecycle hook runs once, in order, and only the library listens for signals', async () => {
  const calls: string[] = [];
  const HOOKS = [
    'onModuleInit',
    'onApplicationBootstrap',
    'onModuleDestroy',
    'beforeApplicationShutdown',
    'onApplicationShutdown',
  ];
  class Hooks {}
  for (const hook of HOOKS) Hooks.prototype[hook] = (signal = '') => void calls.push(hook + signal);
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const listeners = process.listenerCount('SIGTERM');

  const { close } = await launchService(
    moduleOf({ providers: [Hooks] }),
    { ...NO_BROKER, KAFKA_BROKERS: process.env.KAFKA_BROKERS, DATABASE_URL: database.url },
    { configure: (nest) => nest.setGlobalPrefix('api').enableShutdownHooks() },
  );
  const added = process.listenerCount('SIGTERM') - listeners;
  await close('SIGTERM');

  expect(added).toBe(0);
  expect(calls).toEqual(HOOKS.map((hook) => (hook.endsWith('Shutdown') ? `${hook}SIGTERM` : hook)));
});

test('a main.ts that was moved over whole is told what to leave out', async () => {
  await expect(start({}, { configure: (nest) => nest.listen(0, '127.0.0.1') })).rejects.toThrow(
    'Remove app.listen() from "configure"',
  );
  await expect(start({}, { configure: (nest) => nest.connectMicroservice({}) })).rejects.toThrow(
    'has a transport already',
  );
});

test("Nest's own testing module builds a service, whose routes stay closed", async () => {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const jwt = {
    AUTH_MODE: 'jwt',
    AUTH_SECRET: 'x'.repeat(32),
    AUTH_ISSUER: 'i',
    AUTH_AUDIENCE: 'a',
  };
  const module = await Test.createTestingModule({
    imports: [moduleOf({ controllers: [Notes] })],
  })
    .overrideProvider(Environment)
    .useValue(new Environment({ ...NO_BROKER, ...jwt, DATABASE_URL: database.url }))
    .compile();
  const app = module.createNestApplication();
  onTestFinished(() => app.close());
  await app.listen(0, '127.0.0.1');

  const { status, headers } = await fetch(`${await app.getUrl()}/notes/1`);
  expect(status).toBe(401);
  expect(headers.get('x-correlation-id')).toHaveLength(36);
  expect((await fetch(`${await app.getUrl()}/health/live`)).status).toBe(200);
});
