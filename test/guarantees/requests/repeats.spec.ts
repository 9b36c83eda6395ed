// A repeat of an idempotent request gets the first answer, and nobody else does.
import { AppBaseModule } from '@app/platform/app';
import { defineJob, OnJob } from '@app/platform/jobs';
import { Idempotent } from '@app/platform/service';
import { Controller, Get, HttpException, Post, Sse, StreamableFile } from '@nestjs/common';
import { Exclude } from 'class-transformer';
import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { RunningKeys } from '../../../libs/platform/src/idempotency/running-keys.js';
import { StoredRequests } from '../../../libs/platform/src/idempotency/stored-requests.js';
import { create, rootModule, start } from '../attached/support.js';
import { gate, useShop } from './support.js';

const shop = useShop();
const stored = () => shop.db.query('TABLE waybill.request');

test('a repeat gets the status, the headers and the body as they were sent', async () => {
  class Receipt {
    @Exclude()
    secret = 'hidden';
    at = new Date();
  }
  shop.work = async (response) => {
    const { id } = await shop.sell();
    response.status(202).location(`/sales/${id}`).cookie('session', 'hidden');
    return new Receipt();
  };
  const first = await shop.ask({ json: { a: 1, b: 2 }, headers: { 'x-request-id': '1' } });
  const repeat = await shop.ask({ json: { b: 2, a: 1 }, headers: { 'x-request-id': '2' } });
  expect(first).toMatchObject({ status: 202, body: { at: expect.any(String) } });
  expect([repeat.status, repeat.body, shop.runs]).toEqual([202, first.body, 1]);
  const both = (name: string) => [first, repeat].map((it) => it.response.headers.get(name));
  expect(both('location')[1]).toBe(both('location')[0]);
  expect(both('x-correlation-id')[1]).not.toBe(both('x-correlation-id')[0]);
  expect(both('idempotent-replayed')).toEqual([null, 'true']);
  const [{ answer }] = await stored();
  expect(answer + atob(JSON.parse(answer).base64)).not.toContain('hidden');
});

test.each<[string, object, typeof shop.work, string]>([
  ['by hand', { path: '/sales/1', method: 'PUT' }, (it) => setImmediate(() => it.send('ok')), 'ok'],
  ['as a file', {}, () => new StreamableFile(Readable.from(['o', 'k'])), 'ok'],
  ['with no body', {}, (it) => void it.status(204), ''],
])('an answer that is sent %s is kept, though nothing was written', async (_, how, work, body) => {
  shop.work = work;
  const { status } = await shop.ask(how);
  expect(await shop.ask(how)).toMatchObject({ status, body });
  expect(shop.runs).toBe(1);
});

test('a refusal after a commit is kept too', async () => {
  shop.work = async () => {
    await shop.sell();
    throw new HttpException('Declined', 402);
  };
  await shop.ask();
  expect(await shop.ask()).toMatchObject({ status: 402, body: { message: 'Declined' } });
  expect(shop.runs).toBe(1);
});

test('a timeout after a commit is not kept, as the client would repeat it for ever', async () => {
  shop.work = async () => {
    await shop.sell();
    throw new HttpException('Timed out', 408);
  };
  await shop.ask();
  expect(await shop.ask()).toMatchObject({ status: 410, body: { committed: true } });
});

test('an answer whose head is written by hand is kept as it was before compression', async () => {
  shop.work = (response) => response.writeHead(201, { Location: '/sales/1' }).end('ok');
  const how = { path: '/sales/1', method: 'PUT' };
  await shop.ask({ ...how, headers: { 'accept-encoding': 'mock' } });
  const { headers } = (await shop.ask(how)).response;
  expect([headers.get('location'), headers.get('content-encoding')]).toEqual(['/sales/1', null]);
});

test('repeats get 409 while the first runs, and its answer afterwards, though its client left', async () => {
  const [before, after] = [gate(), gate()];
  const left = gate();
  shop.work = async (response) => {
    response.once('close', () => void left.pass());
    await before.pass();
    const sale = await shop.sell();
    return after.pass().then(() => sale);
  };
  const client = new AbortController();
  const first = shop.ask({ signal: client.signal }).catch(() => undefined);
  const statuses = async () =>
    new Set((await Promise.all([1, 2, 3, 4].map(() => shop.ask()))).map((it) => it.status));
  await before.reached;
  expect(await statuses()).toEqual(new Set([409]));
  before.open();
  await after.reached;
  expect(await shop.ask()).toMatchObject({ status: 409, body: { code: 'CONFLICT' } });
  client.abort();
  await Promise.all([first, left.reached]);
  after.open();
  await expect.poll(statuses).toEqual(new Set([201]));
  expect((await shop.ask()).body).toMatchObject({ item: 'pen' });
  expect([shop.runs, await shop.sales()]).toEqual([1, 1]);
});

test('many requests, each sent twice at once, act once each', async () => {
  const send = (n: number) => shop.ask({ headers: { 'idempotency-key': `key ${n >> 1}` } });
  const answers = await Promise.all(Array.from({ length: 60 }, (_, n) => send(n)));
  expect(answers.filter(({ status }) => ![201, 409].includes(status))).toEqual([]);
  expect([shop.runs, await shop.sales()]).toEqual([30, 30]);
});

test('a request outlasts the connection that holds its key, and the next opens another', async () => {
  const wait = gate();
  shop.work = () => wait.pass().then(shop.sell);
  const first = shop.ask();
  await wait.reached;
  const ended = await shop.db.query(`
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND application_name = 'waybill keys'`);
  expect(ended).toHaveLength(1);
  wait.open();
  const { body } = await first;
  await expect.poll(() => shop.ask()).toMatchObject({ status: 201, body });
});

test("an instance takes at most 500 of the server's locks, and further keys wait", async () => {
  const takes = Array.from({ length: 501 }, () => shop.app.get(RunningKeys).take(randomBytes(8)));
  const frees = await Promise.all(takes.slice(0, 500));
  const locks = await shop.db.query(`
    SELECT FROM pg_locks JOIN pg_database ON pg_database.oid = database
    WHERE locktype = 'advisory' AND datname = current_database()`);
  for (const free of frees) await free!();
  await (await takes[500])!();
  expect(locks).toHaveLength(500);
});

test('another input gets 422', async () => {
  await shop.ask();
  expect(await shop.ask({ json: { item: 'ink' } })).toMatchObject({ status: 422 });
  expect(await shop.ask({ path: '/sales?dry=1' })).toMatchObject({ status: 422 });
  shop.work = (response) => response.end();
  await shop.ask({ path: '/sales/1', method: 'PUT' });
  expect(await shop.ask({ path: '/sales/2', method: 'PUT' })).toMatchObject({ status: 422 });
});

test.each([
  ['subject', { user: { subject: 'bob' } }],
  ['issuer', { user: { claims: { iss: 'elsewhere' } } }],
  ['tenant', { headers: { tenant: 'other' } }],
  ['route', { path: '/sales/open' }],
  ['key', { headers: { 'idempotency-key': 'other' } }],
])('another %s makes another request', async (_, other) => {
  const first = await shop.ask();
  const second = await shop.ask(other);
  expect(second.status).toBe(201);
  expect(second.body.id).not.toBe(first.body.id);
});

test('a caller with no name gets an answer only with the credentials that it was given for', async () => {
  const as = (key: string) =>
    shop.ask({ path: '/sales/open', user: null, headers: { 'x-api-key': key } });
  const { body } = await as('one');
  expect(await as('one')).toMatchObject({ status: 201, body });
  expect(await as('two')).toMatchObject({ status: 422 });
});

test('a repeat must pass the guards', async () => {
  await shop.ask();
  expect((await shop.ask({ user: { scopes: [] } })).status).toBe(403);
  expect((await shop.ask({ user: null })).status).toBe(401);
});

test('a request with no key runs each time', async () => {
  for (const _ of [1, 2]) await shop.ask({ headers: { 'idempotency-key': undefined } });
  expect([await shop.sales(), await stored()]).toEqual([2, []]);
});

test('a key expires after a day, and is then swept', async () => {
  const age = (by: string) =>
    shop.db.query('UPDATE waybill.request SET stored_at = now() - $1::interval', [by]);
  await shop.ask();
  await age('23 hours');
  await shop.app.get(StoredRequests).expire();
  expect((await shop.ask({ json: {} })).status).toBe(422);
  await age('25 hours');
  expect((await shop.ask({ json: {} })).status).toBe(201);
  await age('25 hours');
  await shop.app.get(StoredRequests).expire();
  expect(await stored()).toEqual([]);
});

test('an answer that is too large reaches the first caller only', async () => {
  shop.work = () => 'x'.repeat(1_000_001);
  expect((await shop.ask()).body).toHaveLength(1_000_001);
  expect(await shop.ask()).toMatchObject({ status: 410, body: { committed: true } });
});

test('a key is the same in quotes, as the IETF draft has it', async () => {
  await shop.ask();
  await shop.ask({ headers: { 'idempotency-key': `"${shop.key}"` } });
  expect(shop.runs).toBe(1);
});

// The last is how a header arrives that was sent twice.
test.each(['', '""', 'k'.repeat(256), 'clé', 'k, k'])('bad key %# is refused', async (key) => {
  const { status, body } = await shop.ask({ headers: { 'idempotency-key': key } });
  expect([status, body.message, shop.runs]).toEqual([400, expect.stringMatching('1 to 255'), 0]);
});

test('an upload with a key is refused, since its repeat could not be told from another', async () => {
  const body = new FormData();
  body.set('file', new Blob(['one']));
  expect((await shop.ask({ json: null, method: 'POST', body })).status).toBe(415);
});

test('where it cannot work, the boot stops and names the method', async () => {
  @Controller()
  class Misplaced {
    @Get() @Idempotent() read() {}
    @Sse('events') @Idempotent() events() {}
    @OnJob(defineJob('misplaced', { schema: z.string(), group: (it) => it })) @Idempotent() job() {}
  }
  await expect(start(await rootModule({ controllers: [Misplaced] }))).rejects.toThrow(
    /Misplaced.read only reads.*Misplaced.events sends a stream.*Misplaced.job is neither/s,
  );
  vi.unstubAllEnvs();

  @Controller()
  class Alone {
    @Post() @Idempotent() place() {}
  }
  const imports = [AppBaseModule.forRoot({ name: 'alone' })];
  await expect(create({ module: class {}, imports, controllers: [Alone] })).rejects.toThrow(
    'through ServiceModule',
  );
});
