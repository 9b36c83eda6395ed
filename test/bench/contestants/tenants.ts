// A service whose one job type has `fairBy`, a limit, or neither.
import { defineJob, defineLimit, type JobContext, Jobs, OnJob } from '@app/platform/jobs';
import { ServiceModule } from '@app/platform/service';
import { Controller, Module } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { DataSource } from 'typeorm';
import { z } from 'zod';
import { Executor } from '../../../libs/platform/src/jobs/executor/executor.js';
import { type Job, now, UPDATE_ROW } from '../work.js';
import { bootService } from './nest-service.js';
import { compete, record, settings } from './shared.js';

const { fair, perSecond, writes } = settings;

const Work = defineJob('work', {
  schema: z.object({
    id: z.int(),
    group: z.string(),
    place: z.int(),
    padding: z.string(),
    // Only the small tenant's jobs have it.
    sentAt: z.number().optional(),
  }),
  group: (job) => job.group,
  fairBy: fair ? (job) => (job.sentAt ? 'small' : 'large') : undefined,
  policy: perSecond ? { limit: defineLimit('api', { jobs: perSecond, per: '1s' }) } : {},
});

const starts: number[] = [];
const waits: number[] = [];
let startedAt = 0;

@Controller()
class Handler {
  @OnJob(Work)
  async handle(@Payload() job: Job & { sentAt?: number }, @Ctx() context: JobContext) {
    if (perSecond) starts.push(now());
    if (!writes) return record(job);
    await context.transaction((tx) => tx.query(UPDATE_ROW, [job.id]));
    if (job.sentAt) waits.push(now() - Math.max(job.sentAt, startedAt));
  }
}

@Module({ imports: [ServiceModule.forRoot({ name: 'bench' })], controllers: [Handler] })
class AppModule {}

const { app, join, start } = await bootService(AppModule);
const [dataSource, queue] = [app.get(DataSource), app.get(Jobs)];

const enqueue = (jobs: (Job & { sentAt?: number })[]) =>
  dataSource.transaction(async (tx) => {
    for (const job of jobs) await queue.enqueue(tx, Work, job);
  });

compete({
  join,
  start() {
    startedAt = now();
    start();
  },
  enqueue,
  sendSmall: (id: number) =>
    enqueue([{ id, group: `small-${id}`, place: 0, padding: '', sentAt: now() }]),
  waits: () => waits,
  starts: () => starts,
  origins: () => app.get(Executor).origins(),
});
