import { type PositionMessage, Positions, type TransportMessage, Transports } from '@app/contracts';
import { type BatchContext, type JobContext, OnJob } from '@app/platform/jobs';
import { OnMessage, OnMessageBatch } from '@app/platform/kafka';
import { Controller } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import {
  CheckSilence,
  type CheckSilencePayload,
  RefreshEta,
  type RefreshEtaPayload,
} from './eta.jobs.js';
import { RoutingService } from './routing.service.js';
import { TripsService } from './trips.service.js';

/** Both topics are keyed by transport, so a plan and its positions never run at the same time. */
@Controller()
export class EtaHandlers {
  constructor(
    private readonly trips: TripsService,
    private readonly routing: RoutingService,
  ) {}

  @OnMessage(Transports)
  async plan(@Payload() transport: TransportMessage, @Ctx() job: JobContext): Promise<void> {
    await job.transaction((tx) => this.trips.plan(tx, transport));
  }

  @OnMessageBatch(Positions)
  async track(@Payload() positions: PositionMessage[], @Ctx() batch: BatchContext): Promise<void> {
    const contexts = batch.jobs.map((job) => job.context);
    await batch.transaction((tx) => this.trips.track(tx, positions, contexts));
  }

  @OnJob(RefreshEta)
  async refresh(@Payload() payload: RefreshEtaPayload, @Ctx() job: JobContext): Promise<void> {
    // The slow call comes before the transaction, so it holds no connection and no lock.
    const route = await this.routing.routeAhead(payload.transportId, job.signal);
    if (route) await job.transaction((tx) => this.trips.applyRoute(tx, route));
  }

  @OnJob(CheckSilence)
  async checkSilence(
    @Payload() { transportId }: CheckSilencePayload,
    @Ctx() job: JobContext,
  ): Promise<void> {
    await job.transaction((tx) => this.trips.checkSilence(tx, transportId));
  }
}
