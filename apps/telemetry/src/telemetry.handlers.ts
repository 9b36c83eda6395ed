import { Gps, type GpsMessage, type TransportMessage, Transports } from '@app/contracts';
import { type BatchContext, type JobContext, OnJob, type Tick } from '@app/platform/jobs';
import { OnMessage, OnMessageBatch } from '@app/platform/kafka';
import { Controller } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { PruneUnmatched } from './telemetry.jobs.js';
import { TelemetryService } from './telemetry.service.js';

@Controller()
export class TelemetryHandlers {
  constructor(private readonly telemetry: TelemetryService) {}

  // Devices send garbage that no release will read, and the next point makes up for a lost one.
  @OnMessageBatch(Gps, { policy: { whenInvalid: 'skip' } })
  async record(@Payload() points: GpsMessage[], @Ctx() batch: BatchContext): Promise<void> {
    await batch.transaction((tx) => this.telemetry.record(tx, points));
  }

  @OnMessage(Transports)
  async assign(@Payload() transport: TransportMessage, @Ctx() job: JobContext): Promise<void> {
    await job.transaction((tx) => this.telemetry.assign(tx, transport));
  }

  @OnJob(PruneUnmatched)
  async prune(@Payload() { tick }: Tick, @Ctx() job: JobContext): Promise<void> {
    await job.transaction((tx) => this.telemetry.pruneUnmatched(tx, tick));
  }
}
