import { randomUUID } from 'node:crypto';
import { Positions, Progress, Transports, TransportStatus } from '@app/contracts';
import { Jobs } from '@app/platform/jobs';
import { createTestApp, schemaDifference, type TestApp } from '@app/platform/testing';
import { DataSource } from 'typeorm';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { AppModule } from './app.module.js';
import { EarlyPosition } from './early-position.entity.js';
import { CheckSilence } from './eta.jobs.js';
import { Trip } from './trip.entity.js';

let app: TestApp;
beforeAll(async () => void (app = await createTestApp(AppModule)));
afterAll(() => app.close());

const hour = (count: number) => new Date(Date.UTC(2026, 2, 1, count));

/** A transport whose stops lie at latitudes 1, 2 and 3. */
function transport(plannedAt = hour(8)) {
  const id = randomUUID();
  const stops = [1, 2, 3].map((lat) => ({ name: 'Stop', lat, lon: 0, plannedAt }));
  const plan = { id, reference: id, vehicleId: 'v', stops, createdAt: hour(0), finishedAt: null };
  return {
    id,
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

describe('silence', () => {
  const silences = ({ progress }: ReturnType<typeof transport>) =>
    progress()
      .map(({ silent = false }) => silent)
      .filter((silent, index, all) => silent !== (all[index - 1] ?? false));

  it('begins 36 to 40 hours after the last point, and ends at the next, even a late one', async () => {
    const truck = transport();
    await truck.plan();
    for (const at of [8, 9, 10]) {
      await truck.move(1.5, at);
      await app.advance('35h');
    }
    expect(silences(truck)).toEqual([]);
    await app.advance('5h');
    expect(silences(truck)).toEqual([true]);

    await truck.move(1.2, 7);
    await app.advance('35h');
    expect(silences(truck)).toEqual([true, false]);
    await app.advance('30d');
    expect(silences(truck)).toEqual([true, false, true]);
    expect(truck.progress().map(({ revision }) => revision)).toEqual([1, 2, 3, 4, 5, 6]);
  });

  it('is counted from the planned start, for a vehicle that never sends', async () => {
    const [due, later] = [transport(), transport(new Date(Date.now() + 7 * 86_400_000))];
    await Promise.all([due.plan(), later.plan()]);
    await app.advance('35h');
    await due.plan();
    expect(silences(due)).toEqual([]);
    await app.advance('2h');
    expect([silences(due), silences(later)]).toEqual([[true], []]);
    await app.advance('7d');
    expect(silences(later)).toEqual([true]);
  });

  it('never comes to a finished transport', async () => {
    const [completed, cancelled] = [transport(), transport()];
    await completed.plan();
    for (const lat of [1, 2, 3]) await completed.move(lat, 7 + lat);
    await cancelled.plan();
    await cancelled.plan(TransportStatus.CANCELLED);
    await app.advance('30d');
    expect([silences(completed), silences(cancelled)]).toEqual([[], []]);
  });

  it('sets no timer for a point, but one for a trip that an earlier release stored', async () => {
    const truck = transport();
    await truck.plan();
    await app.drain();
    const enqueue = vi.spyOn(app.get(Jobs), 'enqueue');
    const timersFor = async (...hours: number[]) => {
      enqueue.mockClear();
      for (const at of hours) await truck.move(1.5, at).then(() => app.drain());
      return enqueue.mock.calls.filter(([, job]) => job === CheckSilence).length;
    };
    expect(await timersFor(8, 9, 10)).toBe(0);
    await app
      .get(DataSource)
      .manager.update(Trip, { transportId: truck.id }, { quietChecks: null });
    expect(await timersFor(11, 12)).toBe(1);
  });
});
