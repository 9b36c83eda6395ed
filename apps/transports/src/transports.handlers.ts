import { type NoShowMessage, NoShows, Progress, type ProgressMessage } from '@app/contracts';
import { type JobContext, OnJob } from '@app/platform/jobs';
import { OnMessage } from '@app/platform/kafka';
import { Controller } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { CancelUnstarted, type CancelUnstartedPayload } from './transports.jobs.js';
import { TransportsService } from './transports.service.js';

@Controller()
export class TransportsHandlers {
  constructor(private readonly transports: TransportsService) {}

  // Safe to share: a job locks one transport's rows, and makes no outside call.
  @OnMessage(Progress, { policy: { commit: 'shared' } })
  async follow(@Payload() progress: ProgressMessage, @Ctx() job: JobContext): Promise<void> {
    await job.transaction((tx) => this.transports.applyProgress(tx, progress));
  }

  @OnJob(CancelUnstarted)
  async ask(
    @Payload() { transportId }: CancelUnstartedPayload,
    @Ctx() job: JobContext,
  ): Promise<void> {
    await job.transaction((tx) => this.transports.reportOverdue(tx, transportId));
  }

  @OnMessage(NoShows)
  async giveUp(@Payload() { transportId }: NoShowMessage, @Ctx() job: JobContext): Promise<void> {
    await job.transaction((tx) => this.transports.cancelUnstarted(tx, transportId));
  }
}
