import { type ProgressMessage, Transports, TransportStatus } from '@app/contracts';
import { ApiError, Changes } from '@app/platform/graphql';
import { Outbox } from '@app/platform/kafka';
import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import type { PlanTransportInput } from './plan-transport.input.js';
import { Stop } from './stop.entity.js';
import { Transport } from './transport.entity.js';
import { isSamePlan, statusAfter, transportIdOf } from './transport.js';
import { stopsOfTransport, transportById } from './transports.loaders.js';
import { Visit } from './visit.entity.js';

@Injectable()
export class TransportsService {
  constructor(
    private readonly db: DataSource,
    private readonly outbox: Outbox,
    private readonly changes: Changes,
  ) {}

  plan(input: PlanTransportInput): Promise<Transport> {
    const { reference, vehicleId } = input;
    const id = transportIdOf(reference);
    return this.db.transaction(async (tx) => {
      // The unique indexes settle races between requests; a check beforehand could not.
      const [created] = await tx.query<unknown[]>(
        `INSERT INTO transport (id, reference, vehicle_id, status) VALUES ($1, $2, $3, $4)
         ON CONFLICT DO NOTHING RETURNING id`,
        [id, reference, vehicleId, TransportStatus.PLANNED],
      );
      const transport = await transportById.load(tx, id);
      if (!transport) {
        throw conflict('input.vehicleId', 'The vehicle has an unfinished transport');
      }

      if (created) {
        const stops = input.stops.map((stop, index) => ({ ...stop, transportId: id, index }));
        await tx.insert(Stop, stops);
        await this.publish(tx, transport);
        await this.changes.announce(tx, Transport, id);
      } else if (!isSamePlan(input, { ...transport, stops: await stopsOfTransport.load(tx, id) })) {
        throw conflict('input.reference', 'Already used for another plan');
      }
      return transport;
    });
  }

  cancel(id: string): Promise<Transport> {
    return this.db.transaction(async (tx) => {
      const transport = await this.lock(tx, id);
      if (!transport) throw new ApiError('NOT_FOUND', 'id: No such transport', { field: 'id' });
      if (transport.status === TransportStatus.CANCELLED) return transport;
      if (transport.finishedAt) throw conflict('id', 'The transport is already completed');

      const change = { status: TransportStatus.CANCELLED, finishedAt: new Date() };
      await tx.update(Visit, { transportId: id }, { eta: null });
      return this.update(tx, transport, change);
    });
  }

  async applyProgress(tx: EntityManager, progress: ProgressMessage): Promise<void> {
    const { transportId, revision, stops } = progress;
    const transport = await this.lock(tx, transportId);
    // A report may have been on its way when the transport was cancelled, or be a replay.
    if (!transport || transport.finishedAt || revision < transport.progressRevision) return;

    const visits = stops.map((stop, index) => ({ ...stop, transportId, index }));
    await tx.upsert(Visit, visits, ['transportId', 'index']);
    await this.update(tx, transport, { ...statusAfter(progress), progressRevision: revision });
  }

  private lock(tx: EntityManager, id: string): Promise<Transport | null> {
    return tx.findOne(Transport, { where: { id }, lock: { mode: 'pessimistic_write' } });
  }

  /** Subscribers hear of every change, and the other services of a new status. */
  private async update(
    tx: EntityManager,
    before: Transport,
    change: Partial<Transport>,
  ): Promise<Transport> {
    const after = { ...before, ...change };
    await tx.update(Transport, { id: before.id }, change);
    await this.changes.announce(tx, Transport, before.id);
    if (after.status !== before.status) await this.publish(tx, after);
    return after;
  }

  private async publish(tx: EntityManager, transport: Transport): Promise<void> {
    const stops = await stopsOfTransport.load(tx, transport.id);
    await this.outbox.publish(tx, Transports, { ...transport, stops });
  }
}

function conflict(field: string, message: string): ApiError {
  return new ApiError('CONFLICT', `${field}: ${message}`, { field });
}
