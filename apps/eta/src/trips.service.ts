import { isDeepStrictEqual } from 'node:util';
import {
  type PositionMessage,
  Progress,
  type TransportMessage,
  TransportStatus,
} from '@app/contracts';
import { Jobs } from '@app/platform/jobs';
import { Outbox } from '@app/platform/kafka';
import { Injectable } from '@nestjs/common';
import { Any, type EntityManager } from 'typeorm';
import { EarlyPosition } from './early-position.entity.js';
import { RefreshEta } from './eta.jobs.js';
import type { Route } from './routing.service.js';
import { Trip } from './trip.entity.js';
import { advance, stopsAhead, withEtas } from './trip.js';

@Injectable()
export class TripsService {
  constructor(
    private readonly jobs: Jobs,
    private readonly outbox: Outbox,
  ) {}

  async plan(tx: EntityManager, transport: TransportMessage): Promise<void> {
    const transportId = transport.id;
    const unvisited = { arrivedAt: null, departedAt: null, eta: null };
    const stops = transport.stops.map(({ lat, lon }) => ({ lat, lon, ...unvisited }));
    const trip = { transportId, stops, lastPosition: null, cancelled: false, revision: 0 };
    await tx.createQueryBuilder().insert().into(Trip).values(trip).orIgnore().execute();

    if (transport.status === TransportStatus.CANCELLED) {
      await tx.update(Trip, { transportId }, { cancelled: true });
    }

    const early = await tx.find(EarlyPosition, { where: { transportId }, order: { id: 'ASC' } });
    if (early.length > 0) {
      await tx.delete(EarlyPosition, { transportId });
      await this.track(tx, early);
    }
  }

  async track(tx: EntityManager, positions: PositionMessage[]): Promise<void> {
    const before = await this.lock(tx, [...new Set(positions.map((p) => p.transportId))]);
    const moved = new Map<string, Trip>();
    const early: PositionMessage[] = [];

    for (const position of positions) {
      const trip = moved.get(position.transportId) ?? before.get(position.transportId);
      // Stored, not retried: the plan arrives in this same group, and would wait behind the retry.
      if (!trip) early.push(position);
      else moved.set(trip.transportId, await this.announce(tx, trip, advance(trip, position)));
    }

    const changed = [...moved.values()].filter((trip) => trip !== before.get(trip.transportId));
    await tx.insert(EarlyPosition, early);
    await tx.upsert(Trip, changed, ['transportId']);
    for (const trip of changed.filter((trip) => stopsAhead(trip).length > 0)) {
      await this.jobs.enqueue(tx, RefreshEta, { transportId: trip.transportId });
    }
  }

  async applyRoute(tx: EntityManager, { transportId, start, legs }: Route): Promise<void> {
    const trip = (await this.lock(tx, [transportId])).get(transportId);
    // Positions kept coming during the routing call. After an arrival or a cancellation this
    // route is stale, and whatever is still ahead has a newer job.
    if (!trip || stopsAhead(trip).length !== legs.length) return;

    const { stops, revision } = await this.announce(tx, trip, withEtas(trip, start, legs));
    if (revision !== trip.revision) await tx.update(Trip, { transportId }, { stops, revision });
  }

  /** Tracking and routing run in different queues, so only this lock keeps them apart. */
  private async lock(tx: EntityManager, transportIds: string[]): Promise<Map<string, Trip>> {
    const trips = await tx.find(Trip, {
      where: { transportId: Any(transportIds) },
      lock: { mode: 'pessimistic_write' },
    });
    return new Map(trips.map((trip) => [trip.transportId, trip]));
  }

  /** Publishes the progress if any stop changed, and returns the trip to store. */
  private async announce(tx: EntityManager, before: Trip, after: Trip): Promise<Trip> {
    if (isDeepStrictEqual(before.stops, after.stops)) return after;
    const trip = { ...after, revision: before.revision + 1 };
    // The contract drops the fields that it does not name.
    await this.outbox.publish(tx, Progress, trip);
    return trip;
  }
}
