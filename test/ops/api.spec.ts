import { Logger } from '@nestjs/common';
import kafkajs from 'kafkajs';
import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { unique } from '../support/service.js';
import { Work, world } from './fixtures.js';
import { JWT, startDesk, tokenFor, type Desk } from './workspace.js';

let desk: Desk;

const post = (path: string, body: unknown, init: RequestInit = {}, url = desk.url) =>
  fetch(`${url}/ops/${path}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
    ...init,
  });
const get = async (path: string): Promise<any> => (await fetch(`${desk.url}/ops/${path}`)).json();
const metrics = async () => (await fetch(`${desk.url}/metrics`)).text();
const caughtUp = () =>
  expect.poll(() => get('overview'), { interval: 200 }).toMatchObject({ consumes: [{ lag: 0 }] });

/** A time that is later than every message so far, and earlier than the next. */
async function timeBetween() {
  await setTimeout(2);
  return Date.now();
}

async function reconsume(times: object) {
  const response = await post('reconsume', { topic: desk.topic.name, ...times });
  return JSON.parse((await response.text()).trim().split('\n').at(-1)!);
}

beforeAll(async () => void (desk = await startDesk()));
beforeEach(() => desk.reset());

test('a request that is malformed or from another site changes nothing', async () => {
  await desk.enqueue({ group: 'a', n: 1, error: 'boom' });
  const boom = { error: 'boom' };
  const json = { 'content-type': 'application/json' };
  const responses = await Promise.all([
    post('actions/skip', {}),
    post('actions/skip', { ...boom, typ: 'other' }),
    post('actions/skip', { error: 'a\0' }),
    post('actions/skip', { id: "1' OR '1" }),
    post('actions/skip', { ids: ['1'] }),
    post('actions/skip?deadline=soon', boom),
    post('actions/constructor', boom),
    post('actions/skip', boom, { body: '{' }),
    post('actions/skip', boom, { headers: { 'content-type': 'text/plain' } }),
    post('profile', { seconds: 121 }),
    post('reconsume', { topic: desk.topic.name, from: 2, to: 1 }),
    post('actions/skip', boom, { headers: { ...json, origin: 'https://other.example' } }),
  ]);
  expect(responses.map(({ status }) => status)).toEqual([...Array(11).fill(400), 403]);
  expect(await (await post('sets', {})).json()).toMatchObject({
    sets: [{ state: 'blocked', jobs: 1 }],
  });
});

test('a group is found by a key too long to index, and bytes that are not text come as base64', async () => {
  const key = 'k'.repeat(300);
  await desk.send(key, Buffer.from([0xff, 0]));
  await expect.poll(async () => (await get(`group?key=${key}`)).dead).toHaveLength(1);
  const [{ id, group }] = (await get(`group?key=${key}`)).dead;
  expect(await get(`job?id=${id}&group=${group}`)).toMatchObject({
    payload: '/wA=',
    encoding: 'base64',
    source: { topic: desk.topic.name, offset: expect.any(String) },
  });
});

test('errors that differ only in a position or an id are one set, and no others are', async () => {
  const sets = [
    [
      'Unexpected token at position 7 (line 1 column 8)',
      'Unexpected token at position 503 (line 2 column 1)',
    ],
    [
      'no order 3f2b8c1e-aaaa-4bbb-8ccc-0123456789ab',
      'no order abcdefab-cdef-4abc-9def-abcdefabcdef',
    ],
    ['no customer cus_9s8Df7', 'no customer cus_Ab12', 'no customer 17'],
    ['stops.3.lat: late at 2026-03-01T08:00:00Z', 'stops.14.lat: late at 2027-01-01T09:30:12Z'],
    ['truck-7 is busy', 'truck-12 is busy'],
    ['The server answered HTTP 503'],
    ['The server answered HTTP 404'],
    [
      'returned 12345678-aaaa-4bbb-8ccc-0123456789ab',
      'returned 87654321-aaaa-4bbb-8ccc-0123456789ab',
    ],
    ['error 402'],
    ['error 503'],
    ['Error: 17 is unknown', 'Error: 4021 is unknown'],
    ['address1 is missing'],
    ['address2 is missing'],
  ];
  await desk.bury(sets.flat());
  const page: any = await (await post('sets', {})).json();
  expect(page.sets.map(({ error, jobs }) => [error, jobs])).toEqual(
    sets.map((errors) => [errors.at(-1), errors.length]).toReversed(),
  );
  const set = { state: 'dead', type: 'work', like: 'no customer 1', limit: 10 };
  const jobs: any = await (await post('sets/jobs', set)).json();
  expect(jobs.map(({ error }) => error).toReversed()).toEqual(sets[2]);
  expect(await (await post('sets/listing', { ...set, filter: 'CUS_' })).json()).toEqual({
    errors: sets[2].slice(0, 2),
    jobs: [jobs[2], jobs[1]].map(({ id }, error) => ({ id, group: 'z', error })),
    more: false,
  });
});

test('among thousands of sets, a new one comes first and the filter finds any', async () => {
  const word = (n: number) => String(n).replaceAll(/\d/g, (digit) => 'abcdefghij'[+digit]!);
  await desk.bury(Array.from({ length: 4000 }, (_, n) => `<${word(n)}> is unknown`));
  const page = async (filter = ''): Promise<any> => (await post('sets', { filter })).json();
  const { sets, crowded } = await page();
  expect(crowded).toEqual(['dead']);
  expect(sets.map(({ error }) => error)).toEqual(
    sets.map((_, n) => `<${word(3999 - n)}> is unknown`),
  );
  for (const n of [0, 1, 2, 3, 4, 5]) expect((await page(`<${word(n)}>`)).sets).toHaveLength(1);
});

test('a listing ends where its errors would be too many to show', async () => {
  await desk.bury(Array.from({ length: 1010 }, (_, n) => `no order ${n}x`.padEnd(2000, '0')));
  const set = { state: 'dead', type: 'work', like: 'no order 7', limit: 2000 };
  expect(await (await post('sets/listing', set)).json()).toMatchObject({
    errors: { length: 1000 },
    jobs: { length: 1000 },
    more: true,
  });
});

test("each of a group's lists has its length, and is read a page at a time", async () => {
  await desk.enqueue({ group: 'a', n: 0, error: 'boom' });
  await desk.first.dataSource.transaction(async (tx) => {
    for (let n = 1; n <= 12; n++) {
      await desk.first.jobs.enqueue(tx, Work, { group: 'a', n });
      await desk.first.jobs.enqueue(tx, Work, { group: 'a', n }, { delay: '1d' });
    }
  });
  expect(await get('group?key=a')).toMatchObject({
    queues: [{ length: 13, jobs: { length: 10 } }],
    totals: { delayed: { length: 12 }, dead: { length: 0 } },
  });
  const rest = async (list: object) =>
    (await post('group/jobs', { key: 'a', offset: 10, ...list })).json();
  expect(await rest({ queue: 'default' })).toHaveLength(3);
  expect(await rest({ state: 'delayed' })).toHaveLength(2);
});

test('reconsume keeps to its times and to the order of each key, past transaction markers', async () => {
  const kafka = new kafkajs.Kafka({ brokers: process.env.KAFKA_BROKERS!.split(','), logLevel: 0 });
  const producer = kafka.producer({ transactionalId: unique('tx'), retry: { retries: 20 } });
  onTestFinished(() => producer.disconnect());
  await producer.connect();
  const inTransaction = async (n: number, end: 'commit' | 'abort') => {
    const tx = await producer.transaction();
    const messages = [{ key: 'a', value: JSON.stringify({ key: 'a', n }) }];
    await tx.send({ topic: desk.topic.name, messages });
    await tx[end]();
  };

  await desk.send('a', { key: 'a', n: 0 });
  const from = await timeBetween();
  await desk.send('a', { key: 'a', n: 1 }, { key: 'a', n: 2 });
  const to = await timeBetween();
  await inTransaction(3, 'abort');
  await inTransaction(4, 'commit');
  await expect.poll(() => world.handled).toEqual(['a0', 'a1', 'a2', 'a4']);
  await caughtUp();

  world.handled = [];
  expect(await reconsume({ from, to, dryRun: true })).toMatchObject({ total: 2, read: 0 });
  expect(await reconsume({ from, to })).toEqual({ total: 2, read: 2, jobs: 2, done: true });
  expect(await reconsume({ from: to })).toMatchObject({ read: 1, jobs: 1, done: true });
  await expect.poll(() => world.handled).toEqual(['a1', 'a2', 'a4']);
});

test('reconsume waits at the backlog limits, and stops when its caller goes away', async () => {
  const from = await timeBetween();
  await desk.send('a', { key: 'a', n: 1 });
  await expect.poll(() => world.handled).toEqual(['a1']);
  await caughtUp();
  await desk.sql(`
    INSERT INTO waybill.job (id, origin, queue, group_key, type, payload, run_at, error) VALUES
    (gen_random_uuid(), 0, 'default', 'z', 'message:${desk.topic.name}', '{}', 'infinity', 'boom')`);
  const full = await desk.start({ INBOX_STORAGE_LIMIT: '1' });
  onTestFinished(full.stop);
  const url = await full.app.getUrl();
  await expect.poll(async () => (await fetch(`${url}/health/ready`)).text()).toContain('paused');

  const warn = vi.spyOn(Logger.prototype, 'warn');
  const response = await post('reconsume', { topic: desk.topic.name, from }, {}, url);
  // Leaving the loop closes the connection.
  for await (const _ of response.body!) break;
  await expect
    .poll(() => warn.mock.calls)
    .toContainEqual([
      'The reconsume has ended',
      expect.objectContaining({ total: 1, read: 0, error: 'The caller went away' }),
    ]);
});

test('lag and pool use are measured, and the alert rules name only metrics that exist', async () => {
  await caughtUp();
  const lock = desk.first.dataSource.createQueryRunner();
  await lock.query(
    'BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0; LOCK waybill.inbox_key',
  );
  await desk.send('a', { key: 'a', n: 1 }, { key: 'a', n: 2 });
  await expect.poll(metrics, { interval: 200 }).toMatch(/^waybill_consumer_lag\{.*\} 2$/m);
  expect(await metrics()).toMatch(/^waybill_pool_in_use\{pool="service".*\} [1-9]/m);
  await lock.query('COMMIT').finally(() => lock.release());
  await caughtUp();

  const text = await metrics();
  const { rules } = parse(readFileSync('docker/prometheus/alerts.yaml', 'utf8')).groups[0];
  const names = new Set<string>(rules.flatMap(({ expr }) => expr.match(/waybill_\w+/g)));
  // Those counters appear with the first gap and the first truncation.
  const absent = [...names].filter((name) => !text.includes(`# TYPE ${name} `));
  expect(absent).toEqual(['waybill_offset_gaps_total', 'waybill_log_truncations_total']);
  expect(text).not.toMatch(/[{,]group=/);
});

test('a service checks the ops scope itself, and its rates count the work of every instance', async () => {
  const second = await desk.start(JWT);
  onTestFinished(second.stop);
  const overview = async (scope?: string) =>
    fetch(`${await second.app.getUrl()}/ops/overview`, {
      headers: scope ? { authorization: `Bearer ${await tokenFor(scope)}` } : {},
    });
  const statuses = await Promise.all([overview(), overview('read'), overview('ops')]);
  expect(statuses.map(({ status }) => status)).toEqual([401, 403, 200]);

  // Only the second instance runs these jobs, and the first is asked.
  await expect.poll(() => second.origins().length).toBe(50);
  const rate = async () => {
    await desk.sql(`
      INSERT INTO waybill.delayed_job (id, due_at, origin, queue, group_key, type, payload) VALUES
      (gen_random_uuid(), now(), ${second.origins()[0]}, 'default', 'z', 'work', '{"group":"z","n":1}')`);
    return (await get('overview')).types.find(({ type }) => type === 'work').rate;
  };
  await expect.poll(rate, { interval: 200 }).toBeGreaterThan(0);
});
