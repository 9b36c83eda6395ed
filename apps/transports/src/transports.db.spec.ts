import { randomUUID } from 'node:crypto';
import { NoShows, Overdue, Progress, Transports } from '@app/contracts';
import { createTestApp, schemaDifference, type TestApp } from '@app/platform/testing';
import { DataSource } from 'typeorm';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { AppModule } from './app.module.js';

let app: TestApp;
beforeAll(async () => void (app = await createTestApp(AppModule)));
afterAll(() => app.close());

const hour = (count: number) => new Date(Date.UTC(2026, 2, 1, count));
const iso = (count: number) => hour(count).toISOString();
const stop = { name: "Rüütli 1'; --", lat: 58.378, lon: 26.729, plannedAt: iso(8) };
const FIELDS = 'id status stops { arrivedAt departedAt eta }';

const input = (change = {}) => ({
  reference: randomUUID(),
  vehicleId: randomUUID(),
  stops: [stop, { ...stop, name: 'Riga' }],
  ...change,
});
const plan = (input: object, fields = 'id') =>
  app.graphql(
    `mutation ($input: PlanTransportInput!) { planTransport(input: $input) { ${fields} } }`,
    { input },
  );
const planned = async (change = {}): Promise<string> =>
  (await plan(input(change))).data.planTransport.id;
const cancel = (id: string) =>
  app.graphql(`mutation ($id: ID!) { cancelTransport(id: $id) { ${FIELDS} } }`, { id });
const read = async (id: string) =>
  (await app.graphql(`query ($id: ID!) { transport(id: $id) { ${FIELDS} } }`, { id })).data
    .transport;

async function report(transportId: string, revision: number, ...visits: object[]) {
  const stops = visits.map((visit) => ({ arrivedAt: null, departedAt: null, eta: null, ...visit }));
  await app.deliver(Progress, { transportId, revision, stops });
  await app.drain();
}

async function published(id: string) {
  await app.drain();
  return app.published(Transports).filter((transport) => transport.id === id);
}

const error = (code: string, field: string) => [
  { message: expect.stringContaining(field), extensions: { code, field } },
];

it('has a migration that matches its entities', async () => {
  expect((await schemaDifference(app.get(DataSource))).upQueries).toEqual([]);
});

describe('planTransport', () => {
  it('stores and publishes one transport, however many times it is asked at once', async () => {
    const same = input();
    const fields = 'id reference vehicleId status stops { name lat lon plannedAt }';
    const results = await Promise.all([1, 2, 3, 4].map(() => plan(same, fields)));
    const { id } = results[0]!.data.planTransport;
    for (const { data } of results)
      expect(data.planTransport).toEqual({ ...same, id, status: 'PLANNED' });
    expect(await published(id)).toMatchObject([
      { status: 'PLANNED', stops: [{ name: stop.name }, { name: 'Riga' }] },
    ]);
  });

  it.each([{ vehicleId: 'other' }, { stops: [stop, stop] }])(
    'refuses a used reference',
    async (change) => {
      const first = input();
      await plan(first);
      expect((await plan({ ...first, ...change })).errors).toMatchObject(
        error('CONFLICT', 'input.reference'),
      );
    },
  );

  it('gives a vehicle one unfinished transport at a time', async () => {
    const results = await Promise.all([1, 2].map(() => plan(input({ vehicleId: 'busy' }))));
    expect(results.flatMap(({ errors }) => errors ?? [])).toMatchObject(
      error('CONFLICT', 'input.vehicleId'),
    );
    await cancel(results.find(({ errors }) => !errors)!.data.planTransport.id);
    expect((await plan(input({ vehicleId: 'busy' }))).errors).toBeUndefined();
  });

  it.each([
    ['reference', { reference: ' ' }],
    ['reference', { reference: 'a\0b' }],
    ['reference', { reference: 'r'.repeat(201) }],
    ['vehicleId', { vehicleId: '' }],
    ['stops', { stops: [stop] }],
    ['stops', { stops: Array(101).fill(stop) }],
    ['stops[1].name', { stops: [stop, { ...stop, name: '\ud83d' }] }],
    ['stops[1].lat', { stops: [stop, { ...stop, lat: 91 }] }],
    ['stops[1].lon', { stops: [stop, { ...stop, lon: 1e300 }] }],
    ['stops[1].plannedAt', { stops: [stop, { ...stop, plannedAt: '9999-01-01T00:00:00Z' }] }],
    ['stops[1].plannedAt', { stops: [stop, { ...stop, plannedAt: '2026-02-30T08:00:00Z' }] }],
    ['stops[1].plannedAt', { stops: [stop, { ...stop, plannedAt: '2026-03-01T08:00:00' }] }],
  ])('names a bad %s (case %#)', async (field, change) => {
    expect((await plan(input(change))).errors).toMatchObject([
      {
        message: expect.stringContaining(`input.${field}`),
        extensions: { code: 'BAD_USER_INPUT' },
      },
    ]);
  });
});

describe('progress', () => {
  it('sets the visits and the status, and publishes each new status once', async () => {
    const id = await planned();
    await report(id, 1, { eta: hour(8) }, { eta: hour(10) });
    expect(await read(id)).toMatchObject({
      status: 'PLANNED',
      stops: [{ eta: iso(8) }, { eta: iso(10) }],
    });

    const first = { arrivedAt: hour(8), departedAt: hour(9) };
    await report(id, 2, { arrivedAt: hour(8) }, { eta: hour(10) });
    await report(id, 3, first, { eta: hour(11) });
    await report(id, 4, first, { arrivedAt: hour(11) });
    expect((await read(id)).stops).toEqual([
      { arrivedAt: iso(8), departedAt: iso(9), eta: null },
      { arrivedAt: iso(11), departedAt: null, eta: null },
    ]);
    expect(await published(id)).toMatchObject([
      { status: 'PLANNED', finishedAt: null },
      { status: 'IN_TRANSIT', finishedAt: null },
      { status: 'COMPLETED', finishedAt: hour(11) },
    ]);
    expect((await cancel(id)).errors).toMatchObject(error('CONFLICT', 'id'));
  });

  it('is not set back by a replayed report', async () => {
    const id = await planned();
    await report(id, 2, { arrivedAt: hour(8) }, {});
    await report(id, 1, { eta: hour(8) }, {});
    expect(await read(id)).toMatchObject({ status: 'IN_TRANSIT', stops: [{ eta: null }, {}] });
  });
});

describe('cancelTransport', () => {
  it('is final, drops the ETAs and can be repeated', async () => {
    const id = await planned();
    await report(id, 1, { arrivedAt: hour(8) }, { eta: hour(10) });
    const { data } = await cancel(id);
    expect(data.cancelTransport).toMatchObject({
      status: 'CANCELLED',
      stops: [{ arrivedAt: iso(8) }, { eta: null }],
    });

    await report(id, 2, { arrivedAt: hour(8) }, { arrivedAt: hour(10) });
    expect((await cancel(id)).data).toEqual(data);
    expect((await published(id)).slice(2)).toMatchObject([
      { status: 'CANCELLED', finishedAt: expect.any(Date) },
    ]);
  });

  it.each([
    ['00000000-0000-4000-8000-000000000000', 'NOT_FOUND'],
    ['truck-7', 'BAD_USER_INPUT'],
  ])('answers the id %s with %s, where a query finds null', async (id, code) => {
    expect((await cancel(id)).errors).toMatchObject(error(code, 'id'));
    expect(await read(id)).toBeNull();
  });
});

describe('transports', () => {
  const page = async (variables: object) =>
    (
      await app.graphql(
        `query ($first: Int, $after: String, $status: TransportStatus) {
          transports(first: $first, after: $after, status: $status) { nodes { id status } pageInfo { hasNextPage endCursor } }
        }`,
        { ...variables },
      )
    ).data.transports;

  it('pages through each transport once while more are planned', async () => {
    await Promise.all(Array.from({ length: 10 }, () => planned()));
    const { nodes: all } = await page({ first: 100 });
    const seen = [];
    let pageInfo = { hasNextPage: true, endCursor: null };
    while (pageInfo.hasNextPage) {
      const next = await page({ first: 3, after: pageInfo.endCursor });
      seen.push(...next.nodes);
      pageInfo = next.pageInfo;
      await planned();
    }
    expect(seen).toEqual(all);
  });

  it('lists the newest first, by status', async () => {
    const id = await planned();
    await cancel(id);
    await planned();
    expect((await page({ first: 1, status: 'CANCELLED' })).nodes).toEqual([
      { id, status: 'CANCELLED' },
    ]);
  });
});

describe('a transport that has not reached its first stop', () => {
  const statusOf = async (id: string) => (await read(id)).status;

  const isOverdue = (id: string) => app.published(Overdue).some((it) => it.id === id);

  it('is overdue after three days, and cancelled once telemetry confirms that', async () => {
    const same = input();
    const [id, started] = [await planned(same), await planned()];
    await report(id, 1, { eta: hour(8) }, { eta: hour(10) });
    await report(started, 1, { arrivedAt: hour(8) }, {});
    await app.advance('71h');
    await plan(same);
    expect(isOverdue(id)).toBe(false);

    await app.advance('1h');
    expect([isOverdue(id), isOverdue(started)]).toEqual([true, false]);
    expect(await statusOf(id)).toBe('PLANNED');

    for (const transportId of [id, started]) await app.deliver(NoShows, { transportId });
    await app.drain();
    expect(await read(id)).toMatchObject({
      status: 'CANCELLED',
      stops: [{ eta: null }, { eta: null }],
    });
    expect((await published(id)).map(({ status }) => status)).toEqual(['PLANNED', 'CANCELLED']);
    expect(await statusOf(started)).toBe('IN_TRANSIT');
    expect((await plan(input({ vehicleId: same.vehicleId }))).errors).toBeUndefined();
  });

  it('has those days from its planned start, if that is later', async () => {
    const nextWeek = { ...stop, plannedAt: new Date(Date.now() + 7 * 86_400_000).toISOString() };
    const id = await planned({ stops: [nextWeek, nextWeek] });
    await app.advance('9d');
    expect(isOverdue(id)).toBe(false);
    await app.advance('1d');
    expect(isOverdue(id)).toBe(true);
  });
});
