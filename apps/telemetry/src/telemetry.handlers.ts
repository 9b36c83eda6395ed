import { Gps, type GpsMessage, Overdue, type TransportMessage, Transports } from '@app/contracts';
import {
  type BatchContext,
  type JobContext,
  Jobs,
  OnJob,
  RetryLater,
  type Tick,
} from '@app/platform/jobs';
import { OnMessage, OnMessageBatch, TopicBacklog } from '@app/platform/kafka';
import { Controller } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { Assign, PruneUnmatched } from './telemetry.jobs.js';
import { TelemetryService } from './telemetry.service.js';

@Controller()
export class TelemetryHandlers {
  constructor(
    private readonly telemetry: TelemetryService,
    private readonly backlog: TopicBacklog,
    private readonly jobs: Jobs,
  ) {}

  // Devices send garbage that no release will read, and the next point makes up for a lost one.
  // Nor do all of them key a point by its vehicle.
  @OnMessageBatch(Gps, { group: (point) => point.vehicleId, policy: { whenInvalid: 'skip' } })
  async record(@Payload() points: GpsMessage[], @Ctx() batch: BatchContext): Promise<void> {
    const contexts = batch.jobs.map((job) => job.context);
    await batch.transaction((tx) => this.telemetry.record(tx, points, contexts));
  }

  @OnMessage(Transports)
  async plan(@Payload() transport: TransportMessage, @Ctx() job: JobContext): Promise<void> {
    await job.transaction((tx) => this.jobs.enqueue(tx, Assign, transport));
  }

  @OnJob(Assign)
  async assign(@Payload() transport: TransportMessage, @Ctx() job: JobContext): Promise<void> {
    await job.transaction((tx) => this.telemetry.assign(tx, transport));
  }

  // A timer proves only that no news has come, so this first makes sure that it is not behind itself.
  // Its own queue, so that its wait holds up no plan.
  @OnMessage(Overdue, { queue: 'overdue', policy: { concurrency: 4 } })
  async check(@Payload() transport: TransportMessage, @Ctx() job: JobContext): Promise<void> {
    if (!(await this.backlog.isClear(Gps, transport.vehicleId))) {
      throw new RetryLater('5s', 'Points of the vehicle may still be on their way');
    }
    await job.transaction((tx) => this.telemetry.reportIfNoShow(tx, transport));
  }

  @OnJob(PruneUnmatched)
  async prune(@Payload() { tick }: Tick, @Ctx() job: JobContext): Promise<void> {
    await job.transaction((tx) => this.telemetry.pruneUnmatched(tx, tick));
  }
}
