// Ordered: a message that breaks its contract holds its key, as a failing job does. The key goes on
// in order once a release can read the message, or an operator skips it.
import { OnMessage, OnMessageBatch } from '@app/platform/kafka';
import { Eraser, Operator } from '@app/platform/ops';
import { defineProcess, On, Processes, StartOn } from '@app/platform/process';
import { ServiceModule } from '@app/platform/service';
import { createTestApp } from '@app/platform/testing';
import { defineTopic } from '@app/platform/topic';
import { Controller, Module } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { DataSource } from 'typeorm';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { unique } from '../../support/service.js';
import { gate, on, testDatabase } from '../jobs/support.js';
import { outsider, recorder, SHORT_SESSION, startReady, testService } from './support.js';

const BLOCKED = `SELECT id, group_key AS "group", error FROM waybill.job WHERE run_at = 'infinity' ORDER BY 2`;

function contract(name: string, states: string[]) {
  const schema = z.object({ key: z.string(), n: z.number(), state: z.enum(states) });
  return defineTopic(name, { schema, key: (it) => it.key, partitions: 1 });
}

const json = (key: string, n: number, state = 'OLD') => JSON.stringify({ key, n, state });

test('a key waits for the release that knows a new enum value, through a rolling deploy', async () => {
  const name = unique('orders');
  const [before, after] = [['OLD'], ['OLD', 'NEW']].map((it) => recorder(contract(name, it)));
  const former = await testService({ controllers: [before.controller], env: SHORT_SESSION });
  const old = await startReady(former);
  const values = [json('a', 0), json('a', 1, 'NEW'), json('a', 2), json('a', 3, 'NEW')];
  await outsider().send(name, [
    ...values.map((value) => ({ key: 'a', value })),
    { key: 'b', value: json('b', 0) },
  ]);
  await expect.poll(() => before.of('b')).toEqual([0]);
  await expect
    .poll(() => old.dataSource.query(BLOCKED))
    .toMatchObject([{ group: 'a', error: expect.stringContaining('state') }]);

  const env = { ...SHORT_SESSION, DATABASE_URL: former.databaseUrl };
  await startReady(await testService({ name: former.name, controllers: [after.controller], env }));
  await old.stop();

  await expect.poll(() => after.of('a')).toEqual([1, 2, 3]);
  expect(before.of('a')).toEqual([0]);
  expect(after.jobs.map((job) => [job.source.offset, job.attempt])).toEqual([
    ['1', 1],
    ['2', 1],
    ['3', 1],
  ]);
});

test('a stored message that a stricter release refuses waits too, for the next owner', async () => {
  const db = await testDatabase();
  const seen = [];
  const start = (states, origins) => {
    const handler = on(contract('orders', states), ({ n }) => seen.push(n), OnMessage);
    return db.start({ controllers: [handler], origins });
  };
  await db.sql(
    `INSERT INTO waybill.job (id, origin, queue, group_key, type, payload)
     SELECT gen_random_uuid(), 0, 'default', 'a', 'message:orders', unnest($1::text[])`,
    [[json('a', 0, 'NEW'), json('a', 1)]],
  );

  const strict = await start(['OLD'], [0]);
  await expect.poll(db.failing).toMatchObject([{ attempts: 1, blocked: true }]);
  strict.assign([]);
  await start(['OLD', 'NEW'], [0]);

  await db.drained();
  expect(seen).toEqual([0, 1]);
});

/** An app whose contract takes the state NEW once `release` has been called. */
async function appWith(controllerFor) {
  const knows = { isReleased: false };
  const state = z.string().refine((it) => it === 'OLD' || knows.isReleased, 'unknown state');
  const schema = z.object({ key: z.string(), n: z.number(), state });
  const topic = defineTopic('orders', { schema, key: (it) => it.key });
  const seen = [];
  const note = (payload) => void seen.push(...[payload].flat().map(({ key, n }) => key + n));

  @Module({
    imports: [ServiceModule.forRoot({ name: 'orders' })],
    controllers: [controllerFor(topic, note)].flat(),
  })
  class AppModule {}

  const app = await createTestApp(AppModule);
  onTestFinished(() => app.close());
  const sql = (text: string) => app.get(DataSource).query(text);
  async function deliver(key: string, ...values) {
    for (const value of values) await app.deliverRaw('orders', key, value);
  }
  async function release() {
    knows.isReleased = true;
    const ids = (await sql(BLOCKED)).map(({ id }) => id);
    await app.get(Operator).retry({ ids }, 'test');
    await app.drain({ skipWaits: true });
  }
  return { app, seen, sql, deliver, release, knows };
}

const handledWith = (options) => (topic, note) => on(topic, note, (it) => OnMessage(it, options));

test('an operator skips each invalid message, and its dead letter has the bytes as they came', async () => {
  const { app, seen, sql, deliver } = await appWith(handledWith({}));
  const values = [Buffer.from([0xff, 0]), null, Buffer.from(json('a', 1, 'NEW'))];
  await deliver('a', ...values, json('a', 2));

  for (const reason of ['utf-8', 'tombstone', 'unknown state']) {
    await expect(app.drain()).rejects.toThrow(reason);
    await app.drain();
    expect(seen).toEqual([]);
    const [{ id }] = await sql(BLOCKED);
    await app.get(Operator).skip({ id }, 'test');
  }

  await expect(app.drain()).rejects.toThrow('unknown state');
  expect(seen).toEqual(['a2']);
  const dead = await sql('SELECT id, payload FROM waybill.dead_job ORDER BY seq');
  expect(dead.map((it) => it.payload)).toEqual(values);
  const replayed = await app.get(Operator).replay({ ids: dead.map((it) => it.id) }, 'test');
  expect(replayed).toMatchObject({ changed: 0, refused: 3 });
});

test.for([
  ['a batch', (topic, note) => on(topic, note, OnMessageBatch), ['a0', 'b0'], ['a1', 'a2']],
  ['keep: latest', handledWith({ policy: { keep: 'latest' } }), ['b0'], ['a2']],
  [
    'a last attempt',
    handledWith({ policy: { whenExhausted: 'skip' } }),
    ['a0', 'b0'],
    ['a1', 'a2'],
  ],
] as const)('%s does not pass an invalid message by', async ([, controllerFor, first, then]) => {
  const { app, seen, deliver, release } = await appWith(controllerFor);
  await deliver('a', json('a', 0), json('a', 1, 'NEW'), json('a', 2));
  await deliver('b', json('b', 0));

  await expect(app.drain()).rejects.toThrow('unknown state');
  expect(seen.splice(0).toSorted((a, b) => a.localeCompare(b))).toEqual(first);
  await release();
  expect(seen).toEqual(then);
});

test('a group that is taken from the value waits, unless it cannot be known', async () => {
  // As if the contract had to convert the field first.
  let isMended = false;
  const group = ({ key }) => (key === 'hidden' && !isMended ? undefined : key);
  const { app, seen, sql, deliver, release } = await appWith(handledWith({ group }));
  await deliver('key', json('a', 0, 'NEW'), json('a', 1), json('hidden', 0, 'NEW'), json('b', 0));

  await expect(app.drain()).rejects.toThrow('unknown state');
  expect(seen).toEqual(['b0']);
  expect(await sql(BLOCKED)).toMatchObject([{ group: 'a' }, { group: 'key' }]);

  // Its group has not waited, so only an operator may run it out of order.
  isMended = true;
  await expect(release()).rejects.toThrow('its group was unknown');
  expect(seen).toEqual(['b0', 'a0', 'a1']);
  const [{ id }] = await sql('SELECT id FROM waybill.dead_job');
  await app.get(Operator).replay({ id }, 'test');
  expect(await sql('SELECT group_key FROM waybill.job')).toEqual([{ group_key: 'hidden' }]);
});

/** Each process notes the numbers of its key. */
function logging(names, during = async (_n) => {}) {
  const logs = names.map((name) => defineProcess(name, { state: z.array(z.number()) }));
  const stepsOf = (Log, topic) => {
    @Controller()
    class Steps {
      @StartOn(Log, topic, (it) => it.key)
      async start(@Payload() { n }, @Ctx() step) {
        step.state = [n];
        await during(n);
      }

      @On(Log, topic, (it) => it.key)
      async add(@Payload() { n }, @Ctx() step) {
        step.state.push(n);
        await during(n);
      }
    }
    return Steps;
  };
  return {
    controllers: (topic) => logs.map((Log) => stepsOf(Log, topic)),
    read: async (app) => (await app.get(Processes).read(logs[0], 'a'))?.state,
  };
}

test.for([
  ['alone, on arrival', ['one'], false],
  ['alone, once stored', ['one'], true],
  ['beside another, on arrival', ['one', 'two'], false],
  ['beside another, once stored', ['one', 'two'], true],
] as const)('a process waits for its invalid message: %s', async ([, names, isStored]) => {
  const { controllers, read } = logging(names);
  const { app, deliver, release, knows } = await appWith(controllers);
  knows.isReleased = isStored;
  await deliver('key', json('a', 0), json('a', 1, 'NEW'), json('a', 2));
  knows.isReleased = false;

  await expect(app.drain()).rejects.toThrow('unknown state');
  expect(await read(app)).toEqual([0]);
  await release();
  expect(await read(app)).toEqual([0, 1, 2]);
});

test('a handler cannot skip the invalid messages that a process would wait for', async () => {
  const skipping = handledWith({ policy: { whenInvalid: 'skip' } });
  await expect(
    appWith((topic, note) => [...logging(['one']).controllers(topic), skipping(topic, note)]),
  ).rejects.toThrow('skips invalid messages');
});

test('a step keeps its state beside a nested transaction that rolls back after it', async () => {
  const { controllers, read } = logging(['one'], async () => {
    const opened = gate();
    const failing = app.get(DataSource).transaction((tx) => {
      opened.open();
      return tx.query('SELECT 1 / 0');
    });
    failing.catch(() => {});
    await opened.opened;
  });
  const { app, deliver } = await appWith(controllers);

  await deliver('a', json('a', 0), json('a', 1), json('a', 2));
  await app.drain();

  expect(await read(app)).toEqual([0, 1, 2]);
});

test('erase finds an invalid message that holds another key, which then goes on', async () => {
  const { app, seen, deliver } = await appWith(handledWith({}));
  await deliver('bob', '{"friend":"ada"', json('bob', 1));
  await expect(app.drain()).rejects.toThrow('JSON');
  const erase = (more) => app.get(Eraser).erase({ group: 'ada', ...more }, 'test');

  const { candidates } = await erase({ dryRun: true });
  expect(candidates).toMatchObject({ total: 1, listed: [{ group: 'bob' }] });
  expect(await erase({ also: [candidates.listed[0].id] })).toMatchObject({ jobs: 1 });

  await app.drain();
  expect(seen).toEqual(['bob1']);
});
