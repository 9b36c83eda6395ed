import { Overdue, type ProgressMessage, Transports, TransportStatus } from '@app/contracts';
import { ApiError, Changes } from '@app/platform/graphql';
import { Jobs } from '@app/platform/jobs';
import { Outbox } from '@app/platform/kafka';
import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager, IsNull } from 'typeorm';
import type { PlanTransportInput } from './plan-transport.input.js';
import { Stop } from './stop.entity.js';
import { Transport } from './transport.entity.js';
import { isSamePlan, statusAfter, transportIdOf } from './transport.js';
import { CancelUnstarted } from './transports.jobs.js';
import { stopsOfTransport, transportById } from './transports.loaders.js';
import { TransportsSettings } from './transports.settings.js';
import { Visit } from './visit.entity.js';

@Injectable()
export class TransportsService {
  constructor(
    private readonly db: DataSource,
    private readonly outbox: Outbox,
    private readonly changes: Changes,
    private readonly jobs: Jobs,
    private readonly settings: TransportsSettings,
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
      if (!transport) throw await this.vehicleIsBusy(tx, vehicleId);

      if (created) {
        const stops = input.stops.map((stop, index) => ({ ...stop, transportId: id, index }));
        await tx.insert(Stop, stops);
        await this.publish(tx, transport);
        await this.changes.announce(tx, Transport, id);
        // From when it is due, so that one planned for next week is left alone. `update` cancels it.
        const startsIn = Math.max(0, (stops[0]?.plannedAt.getTime() ?? 0) - Date.now());
        const delay = startsIn + this.settings.CANCEL_UNSTARTED_AFTER;
        await this.jobs.enqueue(tx, CancelUnstarted, { transportId: id }, { key: id, delay });
      } else if (!isSamePlan(input, { ...transport, stops: await stopsOfTransport.load(tx, id) })) {
        throw conflict('input.reference', `"${reference}" has another plan, as transport ${id}`);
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
      return this.callOff(tx, transport);
    });
  }

  /** The news of its start may only be held up, so `telemetry`, which has the points, decides. */
  async reportOverdue(tx: EntityManager, id: string): Promise<void> {
    const transport = await transportById.load(tx, id);
    if (transport?.status === TransportStatus.PLANNED) await this.publish(tx, transport, Overdue);
  }

  async cancelUnstarted(tx: EntityManager, id: string): Promise<void> {
    const transport = await this.lock(tx, id);
    // It may have started since.
    if (transport?.status === TransportStatus.PLANNED) await this.callOff(tx, transport);
  }

  async applyProgress(tx: EntityManager, progress: ProgressMessage): Promise<void> {
    const { transportId, revision, stops, silent = false } = progress;
    const transport = await this.lock(tx, transportId);
    // A report may have been on its way when the transport was cancelled, or be a replay.
    if (!transport || transport.finishedAt || revision < transport.progressRevision) return;

    const visits = stops.map((stop, index) => ({ ...stop, transportId, index }));
    await tx.upsert(Visit, visits, ['transportId', 'index']);
    await this.update(tx, transport, {
      ...statusAfter(progress),
      silent,
      progressRevision: revision,
    });
  }

  private async callOff(tx: EntityManager, transport: Transport): Promise<Transport> {
    const change = { status: TransportStatus.CANCELLED, finishedAt: new Date(), silent: false };
    await tx.update(Visit, { transportId: transport.id }, { eta: null });
    return this.update(tx, transport, change);
  }

  private async vehicleIsBusy(tx: EntityManager, vehicleId: string): Promise<ApiError> {
    const other = await tx.findOneBy(Transport, { vehicleId, finishedAt: IsNull() });
    const reason = other
      ? `has the unfinished transport "${other.reference}" (${other.id})`
      : 'had an unfinished transport until a moment ago. Try again';
    return conflict('input.vehicleId', `"${vehicleId}" ${reason}`);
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
    if (after.status === before.status) return after;

    await this.publish(tx, after);
    if (before.status === TransportStatus.PLANNED)
      await this.jobs.cancel(tx, CancelUnstarted, before.id);
    return after;
  }

  private async publish(
    tx: EntityManager,
    transport: Transport,
    topic = Transports,
  ): Promise<void> {
    const stops = await stopsOfTransport.load(tx, transport.id);
    await this.outbox.publish(tx, topic, { ...transport, stops });
  }
}

function conflict(field: string, message: string): ApiError {
  return new ApiError('CONFLICT', `${field}: ${message}`, { field });
}
