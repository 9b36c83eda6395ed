import { randomUUID } from 'node:crypto';
import { Positions, Progress, Transports, TransportStatus } from '@app/contracts';
import { createTestApp, schemaDifference, type TestApp } from '@app/platform/testing';
import { DataSource } from 'typeorm';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { AppModule } from './app.module.js';
import { EarlyPosition } from './early-position.entity.js';

let app: TestApp;
beforeAll(async () => void (app = await createTestApp(AppModule)));
afterAll(() => app.close());

const hour = (count: number) => new Date(Date.UTC(2026, 2, 1, count));

/** A transport whose stops lie at latitudes 1, 2 and 3. */
function transport() {
  const id = randomUUID();
  const stops = [1, 2, 3].map((lat) => ({ name: 'Stop', lat, lon: 0, plannedAt: hour(8) }));
  const plan = { id, reference: id, vehicleId: 'v', stops, createdAt: hour(0), finishedAt: null };
  return {
    plan: (status = TransportStatus.PLANNED) => app.deliver(Transports, { ...plan, status }),
    move: (lat: number, at: number) =>
      app.deliver(Positions, { transportId: id, lat, lon: 0, recordedAt: hour(at) }),
    progress: () => app.published(Progress).filter((message) => message.transportId === id),
    async eta() {
      const { data } = await app.graphql(
        'query ($all: [_Any!]!) { _entities(representations: $all) { ... on Transport { eta } } }',
        { all: [{ __typename: 'Transport', id }] },
      );
      return data._entities[0].eta;
    },
  };
}

it('has a migration that matches its entities', async () => {
  expect((await schemaDifference(app.get(DataSource))).upQueries).toEqual([]);
});

it('follows a transport, estimating ETAs from great-circle distance', async () => {
  const { plan, move, progress, eta } = transport();
  await plan();
  await app.drain();
  expect(await eta()).toBeNull();

  await move(1, 8);
  await app.drain();
  expect(progress().at(-1)?.stops).toEqual([
    { arrivedAt: hour(8), departedAt: null, eta: null },
    { arrivedAt: null, departedAt: null, eta: new Date('2026-03-01T10:03:54Z') },
    { arrivedAt: null, departedAt: null, eta: new Date('2026-03-01T12:07:48Z') },
  ]);
  expect(await eta()).toBe('2026-03-01T12:07:48.000Z');

  await move(2, 10);
  await move(3, 12);
  await app.drain();
  expect(progress().map((message) => message.revision)).toEqual([1, 2, 3, 4]);
  expect(progress().at(-1)?.stops).toEqual([
    { arrivedAt: hour(8), departedAt: hour(10), eta: null },
    { arrivedAt: hour(10), departedAt: hour(12), eta: null },
    { arrivedAt: hour(12), departedAt: null, eta: null },
  ]);
  expect(await eta()).toBeNull();
});

it('keeps positions that come before the plan, without holding the plan up', async () => {
  const { plan, move, progress } = transport();
  await move(1, 8);
  await move(1.5, 10);
  await move(2, 9);
  await app.drain();
  expect(progress()).toEqual([]);

  await plan();
  await app.drain();
  // The position at the second stop was late, as it would have been had the plan come first.
  expect(progress().at(-1)?.stops.slice(0, 2)).toEqual([
    { arrivedAt: hour(8), departedAt: hour(10), eta: null },
    { arrivedAt: null, departedAt: null, eta: expect.any(Date) },
  ]);
  expect(await app.get(DataSource).manager.count(EarlyPosition)).toBe(0);
});

it('is not moved by a repeated plan or a repeated position', async () => {
  const { plan, move, progress } = transport();
  await plan();
  await move(1, 8);
  await app.drain();
  const before = progress();

  await plan(TransportStatus.IN_TRANSIT);
  await move(1, 8);
  await app.drain();
  expect(progress()).toEqual(before);
});

it('drops the ETA of a cancelled transport, and follows it no further', async () => {
  const { plan, move, progress, eta } = transport();
  await plan();
  await move(1, 8);
  await app.drain();
  const before = progress();

  await plan(TransportStatus.CANCELLED);
  await plan(TransportStatus.PLANNED);
  await move(2, 10);
  await app.drain();
  expect(progress()).toEqual(before);
  expect(await eta()).toBeNull();
});
