import { isDeepStrictEqual } from 'node:util';
import {
  type PositionMessage,
  Progress,
  type TransportMessage,
  TransportStatus,
} from '@app/contracts';
import { withContext, type WorkContext } from '@app/platform/app';
import { Jobs } from '@app/platform/jobs';
import { Outbox } from '@app/platform/kafka';
import { Injectable } from '@nestjs/common';
import { Any, type EntityManager } from 'typeorm';
import { EarlyPosition } from './early-position.entity.js';
import { CheckSilence, RefreshEta } from './eta.jobs.js';
import { EtaSettings } from './eta.settings.js';
import type { Route } from './routing.service.js';
import { CHECKS_PER_SILENCE, heardFrom, isSilent, isWatched } from './silence.js';
import { Trip } from './trip.entity.js';
import { advance, stopsAhead, withEtas } from './trip.js';

@Injectable()
export class TripsService {
  constructor(
    private readonly jobs: Jobs,
    private readonly outbox: Outbox,
    private readonly settings: EtaSettings,
  ) {}

  async plan(tx: EntityManager, transport: TransportMessage): Promise<void> {
    const transportId = transport.id;
    const unvisited = { arrivedAt: null, departedAt: null, eta: null };
    const stops = transport.stops.map(({ lat, lon }) => ({ lat, lon, ...unvisited }));
    const trip = { transportId, stops, lastPosition: null, cancelled: false, revision: 0 };
    const insert = tx
      .createQueryBuilder()
      .insert()
      .into(Trip)
      .values({ ...trip, quietChecks: 1 });
    const inserted = await insert.orIgnore().returning('transport_id').execute();
    if ((inserted.raw as unknown[]).length > 0) {
      // The start counts as the first check: a vehicle that is not due yet is not silent.
      const start = transport.stops[0]?.plannedAt.getTime() ?? 0;
      await this.checkLater(tx, transportId, Math.max(0, start - Date.now()));
    }

    if (transport.status === TransportStatus.CANCELLED) {
      await tx.update(Trip, { transportId }, { cancelled: true });
    }

    const early = await tx.find(EarlyPosition, { where: { transportId }, order: { id: 'ASC' } });
    if (early.length > 0) {
      await tx.delete(EarlyPosition, { transportId });
      await this.track(tx, early);
    }
  }

  /** What follows from a position is done in its context, which history then leads back to. */
  async track(
    tx: EntityManager,
    positions: PositionMessage[],
    contexts: WorkContext[] = [],
  ): Promise<void> {
    const before = await this.lock(tx, [...new Set(positions.map((p) => p.transportId))]);
    const moved = new Map<string, Trip>();
    const movedBy = new Map<string, WorkContext>();
    const early: PositionMessage[] = [];

    for (const [n, position] of positions.entries()) {
      const trip = moved.get(position.transportId) ?? before.get(position.transportId);
      // Stored, not retried: the plan arrives in this same group, and would wait behind the retry.
      if (!trip) {
        early.push(position);
        continue;
      }
      const after = advance(heardFrom(trip), position);
      const context = contexts[n] ?? {};
      if (after.lastPosition !== trip.lastPosition) movedBy.set(trip.transportId, context);
      moved.set(trip.transportId, await withContext(context, () => this.announce(tx, trip, after)));
    }

    const changed = [...moved.values()].filter((trip) => trip !== before.get(trip.transportId));
    await tx.insert(EarlyPosition, early);
    await tx.upsert(Trip, changed, ['transportId']);
    for (const { transportId } of changed.filter((trip) => stopsAhead(trip).length > 0)) {
      if (!isWatched(before.get(transportId) as Trip)) await this.checkLater(tx, transportId);
      const context = movedBy.get(transportId);
      if (!context) continue;
      await withContext(context, async () => {
        await this.jobs.enqueue(tx, RefreshEta, { transportId });
      });
    }
  }

  async checkSilence(tx: EntityManager, transportId: string): Promise<void> {
    const trip = (await this.lock(tx, [transportId])).get(transportId);
    if (!trip || !isWatched(trip)) return;

    const quietChecks = (trip.quietChecks ?? 0) + 1;
    const checked = await this.announce(tx, trip, { ...trip, quietChecks });
    await tx.update(Trip, { transportId }, { quietChecks, revision: checked.revision });
    if (isWatched(checked)) await this.checkLater(tx, transportId);
  }

  async applyRoute(tx: EntityManager, { transportId, start, legs }: Route): Promise<void> {
    const trip = (await this.lock(tx, [transportId])).get(transportId);
    // Positions kept coming during the routing call. After an arrival or a cancellation this
    // route is stale, and whatever is still ahead has a newer job.
    if (!trip || stopsAhead(trip).length !== legs.length) return;

    const { stops, revision } = await this.announce(tx, trip, withEtas(trip, start, legs));
    if (revision !== trip.revision) await tx.update(Trip, { transportId }, { stops, revision });
  }

  private async checkLater(tx: EntityManager, transportId: string, startsIn = 0): Promise<void> {
    const delay = startsIn + Math.ceil(this.settings.SILENT_AFTER / CHECKS_PER_SILENCE);
    await this.jobs.enqueue(tx, CheckSilence, { transportId }, { key: transportId, delay });
  }

  /** Tracking, routing and checks run in different queues, so only this lock keeps them apart. */
  private async lock(tx: EntityManager, transportIds: string[]): Promise<Map<string, Trip>> {
    const trips = await tx.find(Trip, {
      where: { transportId: Any(transportIds) },
      lock: { mode: 'pessimistic_write' },
    });
    return new Map(trips.map((trip) => [trip.transportId, trip]));
  }

  /** Publishes the progress if a stop or the silence changed, and returns the trip to store. */
  private async announce(tx: EntityManager, before: Trip, after: Trip): Promise<Trip> {
    const silent = isSilent(after);
    if (silent === isSilent(before) && isDeepStrictEqual(before.stops, after.stops)) return after;
    const trip = { ...after, revision: before.revision + 1 };
    // The contract drops the fields that it does not name.
    await this.outbox.publish(tx, Progress, silent ? { ...trip, silent } : trip);
    return trip;
  }
}
