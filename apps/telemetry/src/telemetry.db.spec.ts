import { randomUUID } from 'node:crypto';
import { Gps, NoShows, Overdue, Positions, Transports, TransportStatus } from '@app/contracts';
import { TopicBacklog } from '@app/platform/kafka';
import { createTestApp, schemaDifference, type TestApp } from '@app/platform/testing';
import ms from 'ms';
import { DataSource, type EntityManager } from 'typeorm';
import { afterAll, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { AppModule } from './app.module.js';
import { Position } from './position.entity.js';
import { PruneUnmatched } from './telemetry.jobs.js';
import { TelemetryService } from './telemetry.service.js';

let app: TestApp;
let db: DataSource;
let vehicleId: string;
beforeAll(async () => {
  app = await createTestApp(AppModule);
  db = app.get(DataSource);
});
beforeEach(() => void (vehicleId = randomUUID()));
afterAll(() => app.close());

const hour = (count: number) => new Date(Date.UTC(2026, 2, 1) + count * ms('1h'));
const point = (at: number, lat = 59) => ({ vehicleId, lat, lon: 24, recordedAt: hour(at) });

const plan = ({ start = 8, created = 0 } = {}) => ({
  id: randomUUID(),
  reference: 'R',
  vehicleId,
  status: TransportStatus.PLANNED,
  stops: [0, 3].map((later) => ({ name: 'S', lat: 0, lon: 0, plannedAt: hour(start + later) })),
  createdAt: hour(created),
  finishedAt: null,
});

async function announce(transport: ReturnType<typeof plan>, finished?: number) {
  const end = finished && { status: TransportStatus.CANCELLED, finishedAt: hour(finished) };
  await app.deliver(Transports, { ...transport, ...end });
  await app.drain();
  return transport;
}

async function send(...hours: number[]) {
  for (const at of hours) await app.deliver(Gps, point(at));
  await app.drain();
}

const matchedTo = ({ id }: { id: string }) =>
  app
    .published(Positions)
    .filter((position) => position.transportId === id)
    .map((position) => (+position.recordedAt - +hour(0)) / ms('1h'));

const query = (id: string, fields: string) =>
  app.graphql(
    `query ($all: [_Any!]!) { _entities(representations: $all) { ... on Transport { ${fields} } } }`,
    { all: [{ __typename: 'Transport', id }] },
  );

it('has a migration that matches its entities', async () => {
  expect((await schemaDifference(db)).upQueries).toEqual([]);
});

describe.each(['plan', 'points'])('when the %s came first', (first) => {
  async function both(hours: number[], finished?: number) {
    if (first === 'points') await send(...hours);
    const transport = await announce(plan(), finished);
    if (first === 'plan') await send(...hours);
    return transport;
  }

  it('matches from two hours before the start until the finish', async () => {
    expect(matchedTo(await both([5.75, 6, 12, 12.25], 12))).toEqual([6, 12]);
  });

  it('passes points on once each, in the order of receipt', async () => {
    const transport = await both([9, 11, 9, 10]);
    await send(11);
    await announce(transport);
    expect(matchedTo(transport)).toEqual([9, 11, 10]);
  });
});

it('counts the two hours from the first stop, even if another is planned earlier', async () => {
  const transport = plan();
  await announce({ ...transport, stops: transport.stops.toReversed() });
  await send(8, 9);
  expect(matchedTo(transport)).toEqual([9]);
});

it('gives each point the same transport, in whatever order plans, ends and points come', async () => {
  const orders = (steps: string[]): string[][] =>
    steps.length === 0
      ? [[]]
      : steps.flatMap((it) => orders(steps.filter((s) => s !== it)).map((rest) => [it, ...rest]));
  for (const order of orders(['end', 'next', 'points'])) {
    vehicleId = randomUUID();
    const [first, next] = [await announce(plan()), plan({ start: 13, created: 1 })];
    const steps = {
      end: () => announce(first, 12),
      next: () => announce(next, 16),
      points: () => send(10, 11.5, 16, 17),
    };
    for (const step of order) await steps[step]();

    const points = await db.manager.find(Position, {
      where: { vehicleId },
      order: { recordedAt: 'ASC' },
    });
    expect(
      points.map((it) => it.transportId),
      order.join(),
    ).toEqual([first.id, next.id, next.id, null]);
    expect(matchedTo(next), order.join()).toEqual([11.5, 16]);
  }
});

it('gives no transport a point that is dated far ahead of both the clock and the plan', async () => {
  const now = (Date.now() - +hour(0)) / ms('1h');
  const at = (later: number) => Math.round(now + later);
  const transport = await announce(plan({ start: at(100) }));
  await send(at(100), at(24 * 365), at(120));
  await announce(transport);
  expect(matchedTo(transport)).toEqual([at(100), at(120)]);
});

describe('an overdue transport', () => {
  const isNoShow = ({ id }: { id: string }) =>
    app.published(NoShows).some((it) => it.transportId === id);

  it.each([
    [0.0044, false],
    [0.0046, true],
  ])(
    'with a point at latitude %d, even before its plan, is a no-show: %s',
    async (lat, expected) => {
      const transport = plan();
      await app.deliver(Gps, { ...point(8, lat), lon: 0 });
      await app.deliver(Overdue, transport);
      await app.advance('5s');
      expect(isNoShow(transport)).toBe(expected);
    },
  );

  it('waits until the points in Kafka have been read', async () => {
    const transport = plan();
    vi.spyOn(app.get(TopicBacklog), 'isClear').mockResolvedValueOnce(false);
    await app.deliver(Overdue, transport);
    await expect(app.drain()).rejects.toThrow('may still be on their way');
    await app.deliver(Gps, { ...point(8, 0), lon: 0 });
    await app.advance('10s');
    expect(isNoShow(transport)).toBe(false);
  });
});

it('keeps a window closed when the plan is replayed', async () => {
  const transport = await announce(await announce(plan(), 12));
  await send(11, 13);
  expect(matchedTo(transport)).toEqual([11]);
});

it.each(['plan', 'point'])(
  'matches across transactions that overlap, the %s first',
  async (first) => {
    await send(0); // so that the vehicle is locked, not inserted
    const transport = plan();
    const telemetry = app.get(TelemetryService);
    const assign = (tx: EntityManager) => telemetry.assign(tx, transport);
    const record = (tx: EntityManager) => telemetry.record(tx, [point(9)]);
    const [earlier, later] = first === 'plan' ? [assign, record] : [record, assign];
    const lockWaits = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;

    let other: Promise<unknown> | undefined;
    await db.transaction(async (tx) => {
      await earlier(tx);
      let ended = false;
      other = db.transaction(later).finally(() => (ended = true));
      await expect.poll(async () => ended || (await db.query(lockWaits)).length > 0).toBe(true);
    });
    await other;
    await app.drain();
    expect(matchedTo(transport)).toEqual([9]);
  },
);

it('serves positions by the time of recording, keeping the first of two copies', async () => {
  const { id } = await announce(plan());
  for (const each of [point(9, 1), point(11, 3), point(10, 2), point(11, 4)])
    await app.deliver(Gps, each);
  await app.drain();

  const fields =
    'positionCount lastPosition { lat } positions { lat } two: positions(last: 2) { lat }';
  expect((await query(id, fields)).data._entities[0]).toEqual({
    positionCount: 3,
    lastPosition: { lat: 3 },
    positions: [{ lat: 1 }, { lat: 2 }, { lat: 3 }],
    two: [{ lat: 2 }, { lat: 3 }],
  });
  expect((await query(randomUUID(), fields)).data._entities[0]).toEqual({
    positionCount: 0,
    lastPosition: null,
    positions: [],
    two: [],
  });
  expect((await query(id, 'positions(last: 1001) { lat }')).errors?.[0]?.message).toContain('last');
});

it('prunes points that found no plan in seven days', async () => {
  await announce(plan());
  await send(1, 9);
  const leftAfter = async (days: number) => {
    const tick = new Date(Date.now() + days * ms('1d'));
    await app.enqueue(PruneUnmatched, { tick });
    await app.drain();
    return db.manager.findBy(Position, { vehicleId });
  };
  expect(await leftAfter(6.9)).toHaveLength(2);
  expect(await leftAfter(7.1)).toMatchObject([{ recordedAt: hour(9) }]);
});

describe('reportPositions', () => {
  async function report(input: object[]) {
    const mutation = 'mutation ($input: [PositionInput!]!) { reportPositions(input: $input) }';
    const result = await app.graphql(mutation, { input });
    await app.drain();
    return { ...result, sent: app.published(Gps).filter((each) => each.vehicleId === vehicleId) };
  }

  it('publishes the points to gps and counts them', async () => {
    const points = [point(9), point(8)];
    expect(await report(points)).toEqual({ data: { reportPositions: 2 }, sent: points });
  });

  it.each([
    ['lat', 90.1],
    ['lon', -181],
    ['vehicleId', 'a\0b'],
    ['vehicleId', 'v'.repeat(101)],
    ['recordedAt', '1970-01-01T00:00:00Z'],
    ['recordedAt', 'yesterday'],
  ])('accepts none if %s is %j', async (field, value) => {
    const { errors, sent } = await report([point(8), { ...point(9), [field]: value }]);
    expect(errors?.[0]?.message).toContain(`input[1].${field}`);
    expect(sent).toEqual([]);
  });

  it('takes 1000 points and refuses 1001', async () => {
    const points = Array.from({ length: 1001 }, (_, at) => point(at));
    expect((await report(points)).errors?.[0]?.message).toMatch(/input.*1000/);
    expect((await report(points.slice(1))).sent).toHaveLength(1000);
  });
});
