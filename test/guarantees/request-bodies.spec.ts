// Bodies are parsed as in stock Nest, and a route can still read the stream or parse it itself.
import { createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { ServiceModule } from '@app/platform/service';
import { createTestApp, type TestApp } from '@app/platform/testing';
import { Body, Controller, Module, Post, Req } from '@nestjs/common';
import express from 'express';
import { afterAll, beforeAll, expect, test } from 'vitest';

const digest = (bytes) => createHash('sha256').update(bytes).digest('hex');
const jsonOf = (length: number) => JSON.stringify({ text: 'x'.repeat(length - 11) });

@Controller()
class Routes {
  @Post(['parsed', 'large', 'bytes', 'listened', 'configured'])
  parsed(@Body() body) {
    return { body: Buffer.isBuffer(body) ? digest(body) : body };
  }

  @Post('request')
  request(@Req() request) {
    return { body: request.body };
  }

  @Post('iterated')
  async iterated(@Req() request) {
    return digest(Buffer.concat(await request.toArray()));
  }

  @Post('web')
  async web(@Req() request) {
    return digest(await new Response(request).text());
  }

  @Post('events')
  events(@Req() request) {
    const chunks: Buffer[] = [];
    request.on('data', (chunk) => chunks.push(chunk));
    return new Promise((resolve) =>
      request.on('end', () => resolve(digest(Buffer.concat(chunks)))),
    );
  }
}

@Module({ imports: [ServiceModule.forRoot({ name: 'bodies' })], controllers: [Routes] })
class AppModule {
  configure(consumer) {
    consumer.apply(express.json({ limit: '5mb' })).forRoutes('large');
    consumer.apply(express.raw({ type: '*/*' })).forRoutes('bytes');
  }
}

let app: TestApp;
let heard = '';
beforeAll(async () => {
  app = await createTestApp(AppModule, {
    configure: (nest) => {
      nest.use('/configured', express.json({ limit: '5mb' }));
      nest.use('/listened', (request, _, next) => {
        request.on('data', (chunk) => (heard += chunk));
        next();
      });
    },
  });
});
afterAll(() => app.close());

function post(path: string, body, headers = {}) {
  const init = { method: 'POST', body, duplex: 'half' } as const;
  return app.fetch(path, { ...init, headers: { 'content-type': 'application/json', ...headers } });
}
const answer = async (...args: Parameters<typeof post>): Promise<any> =>
  (await post(...args)).json();
const chunked = (text: string) =>
  Readable.from((text.match(/[^]{1,9000}/g) ?? []).map((it) => Buffer.from(it)));

test.for(['/parsed', '/request'])('%s gets JSON and forms', async (path) => {
  const form = { 'content-type': 'application/x-www-form-urlencoded' };
  expect(await answer(path, '{"a":"õ"}')).toEqual({ body: { a: 'õ' } });
  expect(await answer(path, '\uFEFF{"a":1}')).toEqual({ body: { a: 1 } });
  expect(await answer(path, gzipSync('[1]'), { 'content-encoding': 'gzip' })).toEqual({
    body: [1],
  });
  expect(await answer(path, 'a[b]=1', form)).toEqual({ body: { a: { b: '1' } } });
  expect((await answer(path, chunked(jsonOf(102_400)))).body.text).toHaveLength(102_389);
});

test.for(['/parsed', '/configured'])('%s keeps an integer beyond 2^53 whole', async (path) => {
  const json = '{"id":9007199254740993,"mass":5.9722e+24}';
  expect(await (await post(path, json)).text()).toBe(`{"body":${json}}`);
});

test('a body that is too long or no JSON is refused, with the reason', async () => {
  const tooLong = { statusCode: 413, message: 'The body is over the limit of 102400 bytes' };
  expect(await answer('/parsed', jsonOf(102_401))).toMatchObject(tooLong);
  expect(await answer('/parsed', chunked(jsonOf(2_000_000)))).toMatchObject(tooLong);
  const packed = gzipSync(jsonOf(2_000_000));
  expect(await answer('/parsed', packed, { 'content-encoding': 'gzip' })).toMatchObject({
    statusCode: 413,
  });
  expect(await answer('/parsed', '{"a":')).toMatchObject({
    statusCode: 400,
    message: expect.stringContaining('JSON'),
  });
});

test.for(['/iterated', '/events', '/web'])('%s reads every byte itself', async (path) => {
  for (const text of ['', '{ "a": 1 }', 'no JSON', jsonOf(90_000), jsonOf(1_000_000)]) {
    expect(await (await post(path, text)).text()).toBe(digest(text));
    expect(await (await post(path, chunked(text))).text()).toBe(digest(text));
  }
});

test("a route's own parser decides", async () => {
  for (const path of ['/large', '/configured']) {
    expect((await answer(path, jsonOf(1_000_000))).body.text).toHaveLength(999_989);
    expect((await answer(path, chunked(jsonOf(1_000_000)))).body.text).toHaveLength(999_989);
  }
  for (const text of ['{ "a": 1 }', 'no JSON']) {
    expect(await answer('/bytes', text)).toEqual({ body: digest(text) });
  }
});

test('middleware that listens to the stream hears it once', async () => {
  expect(await answer('/listened', '[1]')).toEqual({ body: [1] });
  expect(heard).toBe('[1]');
});
