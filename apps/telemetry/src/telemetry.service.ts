import {
  Gps,
  type GpsMessage,
  NoShows,
  type PositionMessage,
  Positions,
  STOP_RADIUS_METRES,
  type TransportMessage,
} from '@app/contracts';
import { withContext, type WorkContext } from '@app/platform/app';
import { Outbox } from '@app/platform/kafka';
import { Injectable } from '@nestjs/common';
import ms from 'ms';
import { DataSource, type EntityManager, IsNull, LessThan } from 'typeorm';
import {
  LOCK_VEHICLES,
  MATCH_AGAIN,
  POINT_NEAR,
  SAVE_ASSIGNMENT,
  STORE_POINTS,
} from './matching.sql.js';
import { Position } from './position.entity.js';

/** A transport takes the points from this long before its first stop is due, until it finishes. */
const WINDOW_OPENS_EARLY = ms('2h');
/** How long a point waits for a plan. Matched points are kept for ever. */
const KEEP_UNMATCHED = ms('7d');

/**
 * Topics have no order between them, so a point can come before its transport's plan.
 * Plans and points wait in different queues, so the two run side by side. Each stores itself and
 * looks for the other; without the vehicle's lock, both could look too early.
 */
@Injectable()
export class TelemetryService {
  constructor(
    private readonly db: DataSource,
    private readonly outbox: Outbox,
  ) {}

  /** Reported points take the same way as a device's: through the `gps` topic. */
  async report(points: GpsMessage[]): Promise<void> {
    await this.db.transaction(async (tx) => {
      for (const point of points) await this.outbox.publish(tx, Gps, point);
    });
  }

  /** Each position is published in the context of its own point, which history then leads back to. */
  async record(
    tx: EntityManager,
    points: GpsMessage[],
    contexts: WorkContext[] = [],
  ): Promise<void> {
    const vehicleIds = points.map((point) => point.vehicleId);
    await tx.query(LOCK_VEHICLES, [vehicleIds]);
    const matched = await tx.query<(PositionMessage & GpsMessage)[]>(STORE_POINTS, [
      vehicleIds,
      points.map((point) => point.lat),
      points.map((point) => point.lon),
      points.map((point) => point.recordedAt.toISOString()),
    ]);
    // Of points that repeat each other, the first is the one that was stored.
    const contextOf = new Map(points.map((it, n) => [keyOf(it), contexts[n]] as const).reverse());
    for (const position of matched) {
      const context = contextOf.get(keyOf(position)) ?? {};
      await withContext(context, () => this.outbox.publish(tx, Positions, position));
    }
  }

  async assign(tx: EntityManager, transport: TransportMessage): Promise<void> {
    const { id, vehicleId, stops, createdAt, finishedAt } = transport;
    const start = stops[0]?.plannedAt ?? createdAt;
    const opensAt = new Date(start.getTime() - WINDOW_OPENS_EARLY);
    const dueAt = stops.at(-1)?.plannedAt;

    await tx.query(LOCK_VEHICLES, [[vehicleId]]);
    await tx.query(SAVE_ASSIGNMENT, [id, vehicleId, createdAt, opensAt, dueAt, finishedAt]);
    const matched = await tx.query<PositionMessage[]>(MATCH_AGAIN, [id]);
    for (const position of matched) await this.outbox.publish(tx, Positions, position);
  }

  async reportIfNoShow(tx: EntityManager, transport: TransportMessage): Promise<void> {
    // The plan comes on another topic, and may not be here yet.
    await this.assign(tx, transport);
    const {
      id,
      stops: [first],
    } = transport;
    const near = await tx.query<unknown[]>(POINT_NEAR, [
      id,
      first?.lat,
      first?.lon,
      STOP_RADIUS_METRES,
    ]);
    if (near.length === 0) await this.outbox.publish(tx, NoShows, { transportId: id });
  }

  async pruneUnmatched(tx: EntityManager, now: Date): Promise<void> {
    const cutoff = new Date(now.getTime() - KEEP_UNMATCHED);
    await tx.delete(Position, { transportId: IsNull(), receivedAt: LessThan(cutoff) });
  }
}

function keyOf({ vehicleId, recordedAt }: GpsMessage): string {
  return `${recordedAt.getTime()} ${vehicleId}`;
}
