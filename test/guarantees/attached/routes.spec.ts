// An attached app keeps its routes, parsers, logger and configuration, and gains the library's routes.
import { currentContext } from '@app/platform/app';
import { Scopes } from '@app/platform/auth';
import {
  All,
  Body,
  Catch,
  Controller,
  Get,
  Logger,
  Module,
  Post,
  VersioningType,
} from '@nestjs/common';
import { ConfigModule, ConfigService } from '@nestjs/config';
import { APP_GUARD } from '@nestjs/core';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { SignJWT } from 'jose';
import { rootModule, start } from './support.js';

const JWT = { AUTH_SECRET: 'x'.repeat(32), AUTH_ISSUER: 'i', AUTH_AUDIENCE: 'a' };

async function bearer(scope: string, claims = {}) {
  const token = await new SignJWT({ iss: 'i', aud: 'a', scope, ...claims })
    .setExpirationTime('10m')
    .setProtectedHeader({ alg: 'HS256' })
    .sign(Buffer.from(JWT.AUTH_SECRET));
  return { headers: { authorization: `Bearer ${token}` } };
}

@Controller('notes')
class Notes {
  @Get()
  context() {
    return currentContext();
  }

  @Post()
  write(@Body() body) {
    return typeof body.id;
  }
}

test('its guards, filters, prefix, versions and parsers reach its own routes only', async () => {
  @Catch()
  class Teapot {
    catch(_, host) {
      host.switchToHttp().getResponse().status(418).json('teapot');
    }
  }
  const guard = { canActivate: (it) => it.switchToHttp().getRequest().headers.key === 'k' };
  const module = await rootModule({
    controllers: [Notes],
    providers: [{ provide: APP_GUARD, useValue: guard }],
    env: JWT,
  });
  const { ask, text } = await start(module, (app) => {
    app.setGlobalPrefix('api').enableVersioning({ type: VersioningType.URI, defaultVersion: '1' });
    app.useGlobalFilters(new Teapot());
    app.useBodyParser('json', { limit: 40 });
  });
  const key = { headers: { key: 'k' } };
  const ops = await bearer('ops');

  expect((await ask('/api/v1/notes')).status).toBe(418);
  expect(await text('/api/v1/notes', { ...key, json: '{"id":9007199254740993}' })).toBe('number');
  expect((await ask('/api/v1/notes', key)).headers.get('x-powered-by')).toBe('Express');
  expect(await text('/health/live')).toBe('{"status":"ok"}');
  expect(await text('/metrics')).toContain('waybill_');
  expect((await ask('/api/health/live')).status).toBe(418);
  expect(await text('/ops/search', { ...ops, json: { limit: 1, type: 'x'.repeat(99) } })).toBe(
    '[]',
  );
  expect((await ask('/ops/status')).status).toBe(401);
  expect((await ask('/ops/status', await bearer('other'))).status).toBe(403);
});

test('/ops takes its scope from the claims that the settings name', async () => {
  const { ask } = await start(await rootModule({ env: { ...JWT, AUTH_SCOPE_CLAIMS: 'roles' } }));

  expect((await ask('/ops/status', await bearer('', { roles: ['ops'] }))).status).toBe(200);
  expect((await ask('/ops/status', await bearer('ops'))).status).toBe(403);
});

test("it keeps its own /health and /metrics, and a catch-all hides none of the library's", async () => {
  @Controller()
  class Pages {
    @Get(['health', 'metrics'])
    own() {
      return 'mine';
    }

    @All('*path')
    page() {
      return 'a page';
    }
  }
  const { text } = await start(await rootModule({ controllers: [Pages] }));

  for (const path of ['/health', '/metrics']) expect(await text(path)).toBe('mine');
  for (const path of ['/about', '/ops/about']) expect(await text(path)).toBe('a page');
  expect(await text('/health/ready')).toContain('"database":"ok"');
});

test.for([
  ['no prefix', '/notes', () => {}],
  ['a prefix', '/api/notes', (app) => app.setGlobalPrefix('api')],
  ['no prefix for it', '/notes', (app) => app.setGlobalPrefix('api', { exclude: ['notes'] })],
  ['a version', '/v2/notes', (app) => app.enableVersioning({ type: 0, defaultVersion: '2' })],
] as const)("contextOf follows the modules' middleware, with %s", async ([, path, main]) => {
  @Module({})
  class Inner {
    configure(consumer) {
      const signIn = (request, _, next) => next(void (request.headers.tenant = 'acme'));
      consumer.apply(signIn).forRoutes(Notes);
    }
  }
  @Module({ imports: [Inner] })
  class Middle {}
  @Module({ imports: [Middle] })
  class Outer {}
  const contextOf = vi.fn(({ headers }) => ({ 'x-tenant-id': headers.tenant }));
  const module = await rootModule({
    imports: [Outer],
    controllers: [Notes],
    service: { contextOf },
  });
  const { ask } = await start(module, main);

  const answer = await ask(path, { headers: { 'x-correlation-id': 'c1' } });
  expect(await answer.json()).toEqual({ 'x-correlation-id': 'c1', 'x-tenant-id': 'acme' });
  expect(answer.headers.get('x-correlation-id')).toBe('c1');
  expect(contextOf).toHaveBeenCalledOnce();
});

test("it keeps its logger and its configuration, even under the library's names", async () => {
  const folder = await mkdtemp(join(tmpdir(), 'waybill-env-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const own = {
    LOG_LEVEL: 'trace',
    SHUTDOWN_TIMEOUT: '30000',
    AUTH_SECRET: 'short',
    CORS_ORIGINS: '*',
    KAFKA_BROKERS: process.env.KAFKA_BROKERS,
  };
  const envFilePath = join(folder, '.env');
  await writeFile(
    envFilePath,
    Object.entries(own).map(([name, it]) => `${name}=${it}\n`),
  );
  for (const name of Object.keys(own)) vi.stubEnv(name, undefined);
  const logger = { log: vi.fn(), warn: vi.fn(), error: vi.fn() };
  onTestFinished(() => Logger.overrideLogger(false));

  const imports = [ConfigModule.forRoot({ envFilePath })];
  const { app, text } = await start(await rootModule({ imports }), undefined, { logger });
  new Logger('Mine').warn('A line');

  expect(app.get(ConfigService).get('LOG_LEVEL')).toBe('trace');
  expect(logger.warn).toHaveBeenCalledWith('A line', 'Mine');
  expect(await text('/ops/status')).toContain('/ops is off');
});

describe('until authentication is set up', () => {
  test('/ops is off, and says how to switch it on', async () => {
    const { ask } = await start(await rootModule());
    for (const answer of [
      await ask('/ops/status'),
      await ask('/ops/erase', { json: { group: 'a' } }),
    ]) {
      expect(await answer.json()).toEqual({
        statusCode: 403,
        message: expect.stringMatching(/^\/ops is off .*AUTH_JWKS_URL.*AUTH_MODE=open/),
      });
    }
    const open = await start(await rootModule({ env: { AUTH_MODE: 'open' } }));
    expect((await open.ask('/ops/status')).status).toBe(200);
  });

  test('what needs a token stops the boot', async () => {
    @Controller()
    class Admin {
      @Get()
      @Scopes('admin')
      read() {}
    }
    await expect(start(await rootModule({ controllers: [Admin] }))).rejects.toThrow(
      /Admin\.read needs a token.*AUTH_JWKS_URL/,
    );
    const closed = { controllers: [Notes], service: { closedByDefault: true } };
    await expect(start(await rootModule(closed))).rejects.toThrow('Notes.context needs a token');
  });
});

test('its routes are closed if it asks', async () => {
  const service = { closedByDefault: true };
  const { ask } = await start(await rootModule({ controllers: [Notes], service, env: JWT }));
  expect((await ask('/notes')).status).toBe(401);
  expect((await ask('/notes', await bearer(''))).status).toBe(200);
});
