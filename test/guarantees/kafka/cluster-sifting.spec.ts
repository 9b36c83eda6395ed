// Of another team's topic, a service stores only what it wants, once, and in the group that it names.
import { Controller, Module } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { Metrics } from '@app/platform/app';
import type { JobContext } from '@app/platform/jobs';
import { OnMessage } from '@app/platform/kafka';
import { Operator } from '@app/platform/ops';
import { ServiceModule } from '@app/platform/service';
import { createTestApp, type TestApp } from '@app/platform/testing';
import { defineExternalTopic } from '@app/platform/topic';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { DataSource } from 'typeorm';
import { z } from 'zod';
import { groupRef } from '../../../libs/platform/src/jobs/job.js';
import { Inbox } from '../../../libs/platform/src/kafka/inbox/inbox.js';

const CustomerMoved = z.object({
  type: z.literal('customer.moved'),
  data: z.object({ customerId: z.string(), city: z.string() }),
});
type CustomerMoved = z.output<typeof CustomerMoved>;

const CrmEvents = defineExternalTopic('crm.events', {
  schema: CustomerMoved,
  id: { field: ['source', 'id'] },
});

const Shipments = defineExternalTopic('outbox.event.shipment', {
  schema: z.object({ n: z.number() }),
  id: { header: 'id' },
});

const Ledger = defineExternalTopic('ledger', {
  schema: z.object({ n: z.number(), account: z.any() }).nullable(),
});

let handled: [group: string, what: unknown][] = [];

@Controller()
class Handlers {
  @OnMessage(CrmEvents, {
    filter: ({ value }) => value?.type === 'customer.moved',
    group: (event) => event.data.customerId,
  })
  moved(@Payload() event: CustomerMoved, @Ctx() job: JobContext): void {
    handled.push([job.group, event.data.city]);
  }

  @OnMessage(Shipments, { filter: ({ headers }) => headers.eventType !== 'Photo' })
  shipped(@Payload() { n }, @Ctx() job: JobContext) {
    handled.push([job.group, n]);
  }

  @OnMessage(Ledger, { id: { field: 'entry.id' }, group: (entry) => entry.account })
  booked(@Payload() entry, @Ctx() job: JobContext) {
    handled.push([job.group, entry?.n]);
  }
}

@Module({ imports: [ServiceModule.forRoot({ name: 'billing' })], controllers: [Handlers] })
class AppModule {}

let app: TestApp;
const query = (sql: string) => app.get(DataSource).query(sql);
const errorsIn = (table: string) => async () =>
  (await query(`SELECT error FROM waybill.${table}`)).map((it) => it.error);
const [dead, blocked] = [errorsIn('dead_job'), errorsIn('job')];

async function filtered(topic: string) {
  const metric = app.get(Metrics).registry.getSingleMetric('waybill_messages_received_total');
  const { values } = await metric.get();
  return values.find(({ labels }) => labels.topic === topic && labels.outcome === 'filtered')
    ?.value;
}

const event = (id: string, city: string, more = {}) =>
  JSON.stringify({
    source: '/crm',
    id,
    type: 'customer.moved',
    data: { customerId: 'ann', city },
    ...more,
  });

beforeAll(async () => void (app = await createTestApp(AppModule)));
afterAll(() => app.close());
beforeEach(async () => {
  handled = [];
  await query('TRUNCATE waybill.inbox_key, waybill.job, waybill.dead_job');
});

test('a filter drops other types before they are checked or stored, and counts them', async () => {
  await app.deliverRaw('crm.events', 'k', event('1', 'Oslo', { type: 'customer.left', data: 5 }));
  await app.deliverRaw('crm.events', 'k', null);
  await app.deliverRaw(Shipments.name, 'k', Buffer.from([0xff, 0xd8]), {
    headers: { eventType: 'Photo' },
  });
  expect(await query('SELECT FROM waybill.inbox_key')).toEqual([]);
  expect([await filtered('crm.events'), await filtered(Shipments.name)]).toEqual([2, 1]);

  // What the filter cannot judge, or lets through, is checked as ever.
  await app.deliverRaw('crm.events', 'cut', '{"type":');
  await app.deliverRaw('crm.events', 'k', event('2', 'Oslo', { data: {} }));
  await expect(app.drain()).rejects.toThrow();
  expect(handled).toEqual([]);
  expect((await blocked()).toSorted((a, b) => a.localeCompare(b))).toEqual([
    expect.stringContaining('data.customerId'),
    expect.stringMatching(/^The filter of "crm.events" failed: .*JSON/),
  ]);
});

test('a structured CloudEvent or an outbox record that is sent twice is handled once', async () => {
  for (const key of ['a', 'b']) await app.deliverRaw('crm.events', key, event('1', 'Oslo'));
  await app.deliverRaw('crm.events', 'c', event('1', 'Riga', { source: '/shop' }));
  await app.drain();
  expect(handled).toEqual([
    ['ann', 'Oslo'],
    ['ann', 'Riga'],
  ]);

  handled = [];
  for (const [n, id] of ['x', 'x', 'y', '', ''].entries())
    await app.deliver(Shipments, { n }, { key: 'box', headers: { id } });
  await app.drain();
  expect(handled.map(([, n]) => n)).toEqual([0, 2, 3, 4]);
});

test('ids beyond 2^53 stay apart, and messages with no id are not all the same', async () => {
  const ids = [
    '9007199254740992',
    '9007199254740993',
    '9007199254740993',
    '0',
    '0',
    'null',
    'null',
    '{}',
    '{}',
  ];
  for (const [n, id] of ids.entries())
    await app.deliverRaw('ledger', 'k', `{"n":${n},"account":"a","entry":{"id":${id}}}`);
  await app.drain();
  expect(handled.map(([, n]) => n)).toEqual([0, 1, 3, 5, 6, 7, 8]);
});

test('a group comes from the value, or from the key of a tombstone, and is never left to chance', async () => {
  await app.deliver(Ledger, { n: 1, account: 7 });
  await app.deliverRaw('ledger', '7', null);
  await app.deliver(Ledger, { n: 2, account: null });
  await expect(app.drain()).rejects.toThrow();
  expect(handled).toEqual([
    ['7', 1],
    ['7', undefined],
  ]);
  expect(await blocked()).toEqual(['The group of "ledger" failed: it gave null, and not text']);
});

test("a replay applies today's filter and finds the group in the value", async () => {
  const subscription = app.get(Inbox).subscriptions.get('crm.events');
  const { filter, admit } = subscription;
  // An earlier release had no filter, and a contract that refused everything.
  Object.assign(subscription, {
    filter: undefined,
    admit: () => JSON.parse('refused'),
    whenInvalid: 'skip',
  });
  await app.deliverRaw('crm.events', 'k', event('1', 'Oslo'));
  await app.deliverRaw('crm.events', 'k', event('2', 'Riga', { type: 'customer.left' }));
  Object.assign(subscription, { filter, admit, whenInvalid: undefined });

  const [error] = await dead();
  expect(await app.get(Operator).replay({ error }, 'test')).toEqual({ changed: 2, refused: 0 });
  expect(await query('SELECT origin, queue, group_key AS "group" FROM waybill.job')).toEqual([
    groupRef('default', 'ann'),
  ]);
  await app.drain();
  expect(handled).toEqual([['ann', 'Oslo']]);
  expect(await dead()).toEqual([]);
});
