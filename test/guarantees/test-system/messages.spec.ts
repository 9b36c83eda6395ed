// Between the services of a test, messages go as they do through Kafka, under one drain and one clock.
import { currentContext, withContext } from '@app/platform/app';
import { defineJob, Jobs, OnJob } from '@app/platform/jobs';
import { OnMessage, Outbox } from '@app/platform/kafka';
import { ServiceModule } from '@app/platform/service';
import { createTestSystem } from '@app/platform/testing';
import { defineTopic } from '@app/platform/topic';
import { Controller, Module } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { TypeOrmModule } from '@nestjs/typeorm';
import pg from 'pg';
import { DataSource, Entity, PrimaryColumn } from 'typeorm';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { standIn } from '../../formats/stand-in.js';

const Note = z.object({ id: z.string(), n: z.number() });
const key = (note) => note.id;
const Notes = defineTopic('notes', { schema: Note.nullable(), key, keys: 'long' });
const Replies = defineTopic('replies', { schema: Note, key, format: 'avro' });
const Alarm = defineJob('alarm', { schema: Note, group: key });

/** What the handlers do, by service and topic or job. Each test sets its own. */
let on: Record<string, (payload, tools) => unknown>;
beforeEach(() => void (on = {}));

function service(name: string, publishes, imports = [], options = {}) {
  @Controller()
  class Handlers {
    constructor(
      private readonly outbox: Outbox,
      private readonly jobs: Jobs,
    ) {}

    @OnMessage(Notes)
    note(@Payload() note, @Ctx() job) {
      return this.run('note', note, job);
    }

    @OnMessage(Replies)
    reply(@Payload() note, @Ctx() job) {
      return this.run('reply', note, job);
    }

    @OnJob(Alarm)
    alarm(@Payload() note, @Ctx() job) {
      return this.run('alarm', note, job);
    }

    private run(what: string, note, job) {
      const publish = (it) => job.transaction((tx) => this.outbox.publish(tx, publishes, it));
      const later = (delay) =>
        job.transaction((tx) => this.jobs.enqueue(tx, Alarm, note, { delay }));
      return on[`${name} ${what}`]?.(note, { job, publish, later });
    }
  }

  const root = ServiceModule.forRoot({
    name,
    publishes: [publishes],
    propagate: ['x-tenant-id'],
    ...options,
  });
  @Module({ imports: [root, ...imports], controllers: [Handlers] })
  class AppModule {}
  return AppModule;
}

const modules = { a: service('a', Notes), b: service('b', Replies) };

describe('two services', () => {
  let system;
  beforeAll(async () => {
    system = await createTestSystem(modules, {
      a: { env: { WHO: 'a' } },
      b: { env: { WHO: 'b' } },
    });
  });
  afterAll(async () => {
    await system.close();
    expect(process.env.WHO).toBeUndefined();
  });

  test('each consumer gets each message in order, with its key, id, headers and context', async () => {
    const seen = { a: [], b: [] };
    for (const name of ['a', 'b']) {
      on[`${name} note`] = (note, { job: { source } }) => {
        const { ce_id, ce_source, own } = source.headers;
        const tenant = currentContext()['x-tenant-id'];
        expect(process.env.WHO).toBe(name);
        seen[name].push([note?.n, source.key, ce_id, ce_source, own, tenant]);
      };
    }
    const outbox = system.apps.a.get(Outbox);
    const ids = await withContext({ 'x-tenant-id': 'acme' }, () =>
      system.apps.a
        .get(DataSource)
        .transaction(async (tx) => [
          await outbox.publish(tx, Notes, { id: '7', n: 1 }, { headers: { own: 'x' } }),
          await outbox.publish(tx, Notes, { id: '7', n: 2 }),
          await outbox.tombstone(tx, Notes, '7'),
        ]),
    );
    const expected = [
      [1, '7', ids[0], 'a', 'x', 'acme'],
      [2, '7', ids[1], 'a', undefined, 'acme'],
      [undefined, '7', ids[2], 'a', undefined, 'acme'],
    ];
    await system.apps.a.drain();
    expect(seen).toEqual({ a: expected, b: [] });
    await system.drain();
    expect(seen).toEqual({ a: expected, b: expected });
  });

  test('timers fire in the order of their times, with messages between them', async () => {
    const log = [];
    const start = +system.apps.a.now();
    const note = (what) => log.push(`${what} ${Math.floor((system.apps.b.now() - start) / 36e5)}`);
    on = {
      'a alarm': (it, { publish }) => (note('a'), it.n === 1 && publish(it)),
      'b note': (_, { later }) => later('1h'),
      'b alarm': (it, { publish }) => (note('b'), publish(it)),
      'a reply': ({ n }) => note(`reply to ${n}`),
    };
    await system.apps.a.enqueue(Alarm, { id: '1', n: 1 }, { delay: '2h' });
    await system.apps.a.enqueue(Alarm, { id: '2', n: 2 }, { delay: '4h' });
    await system.apps.b.enqueue(Alarm, { id: '3', n: 3 }, { delay: '1h' });
    await system.advance('3h');
    expect(log).toEqual(['b 1', 'reply to 3 1', 'a 2', 'b 3', 'reply to 1 3']);
    await system.apps.b.advance('1h');
    expect(log.at(-1)).toBe('a 4');
  });

  test('a message from outside reaches all, and a failure names its service', async () => {
    const seen = [];
    on['a note'] = ({ n }) => seen.push(n);
    on['b note'] = (_, { job }) => job.attempt === 1 && Promise.reject(new Error('Out of ink'));
    await system.deliver(Notes, { id: '8', n: 8 });
    await expect(system.drain()).rejects.toThrow(/^b: message:notes failed for "8": Out of ink$/);
    await system.drain({ skipWaits: true });
    expect(seen).toEqual([8]);
    await expect(system.deliverRaw('other', 'k', '{}')).rejects.toThrow('No service has a handler');
  });

  test('messages without end are an error that names who gets them', async () => {
    on['a note'] = (it, { publish }) => publish(it);
    await system.deliver(Notes, { id: '9', n: 0 });
    await expect(system.apps.a.drain()).rejects.toThrow(/without end.*a got notes/);
  });
});

test('with a registry, a message goes in its format', async () => {
  const fields = [
    { name: 'id', type: 'string' },
    { name: 'n', type: 'float' },
  ];
  const schema = { type: 'record', name: 'Reply', fields };
  const registry = () => standIn([{ subject: 'replies-value', id: 1, schema }]);
  const [reader, writer] = [await registry(), await registry()];
  const system = await createTestSystem(modules, {
    a: { env: { SCHEMA_REGISTRY_URL: reader.url } },
    b: { env: { SCHEMA_REGISTRY_URL: writer.url } },
  });
  onTestFinished(() => system.close());
  const seen = [];
  on['b alarm'] = (it, { publish }) => publish(it);
  on['a reply'] = ({ n }) => seen.push(n);
  await system.apps.b.enqueue(Alarm, { id: '1', n: 1 });
  await system.drain();
  expect(seen).toEqual([1]);
  expect(reader.requests.join()).toContain('/schemas/ids/1');
});

test('each has only its own entities, also one with a data source of its own', async () => {
  const productBy = (column: string) => {
    @Entity('product')
    class Product {
      @PrimaryColumn('text', { name: column }) id: string;
    }
    return TypeOrmModule.forFeature([Product]);
  };
  const own = (column: string) => [
    TypeOrmModule.forRoot({ type: 'postgres', database: 'never', autoLoadEntities: true }),
    productBy(column),
  ];
  const system = await createTestSystem({
    a: service('a', Notes, own('sku'), { dataSource: DataSource }),
    b: service('b', Replies, own('code'), { dataSource: DataSource }),
  });
  onTestFinished(() => system.close());
  on['a alarm'] = (it, { publish }) => publish(it);
  on['b note'] = ({ id }, { job }) =>
    job.transaction((tx) => tx.query('INSERT INTO product VALUES ($1)', [id]));
  await system.apps.a.enqueue(Alarm, { id: '1', n: 1 });
  await system.drain();

  const [a, b] = [system.apps.a.get(DataSource), system.apps.b.get(DataSource)];
  expect([a, b].map((it) => it.entityMetadatas.length)).toEqual([1, 1]);
  expect([await a.query('TABLE product'), await b.query('TABLE product')]).toEqual([
    [],
    [{ code: '1' }],
  ]);
  await expect(system.graphql('{ a }')).rejects.toThrow('imports SubgraphModule');
});

test('a service that does not start is named, and the others are cleaned up', async () => {
  let url;
  const starting = createTestSystem(modules, {
    a: { env: { WHO: 'a' }, configure: (app) => void (url = app.get(DataSource).options.url) },
    b: { env: { PORT: 'none' } },
  });
  await expect(starting).rejects.toThrow(/^b did not start: .*PORT/s);
  expect([process.env.WHO, process.env.PORT]).toEqual([undefined, undefined]);
  await expect(new pg.Client(url).connect()).rejects.toThrow('does not exist');
});

test.each([
  [[modules.a], 'takes modules by name'],
  [[{ a: undefined }], '"a" is not a module'],
  [[modules, { env: {} }], '"env" is none of a, b'],
  [[{ a: { module: modules.a, env: {} } }], 'second argument'],
])('wrong arguments are refused: %#', async (given, error) => {
  await expect(createTestSystem(...given)).rejects.toThrow(error);
});
