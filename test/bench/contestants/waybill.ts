// A service as a user would write it. It sets no policy but `commit`, where a row asks.
import {
  type BatchContext,
  defineJob,
  type JobContext,
  Jobs,
  OnJob,
  OnJobBatch,
} from '@app/platform/jobs';
import { OnMessage, OnMessageBatch, Outbox } from '@app/platform/kafka';
import { ServiceModule } from '@app/platform/service';
import { defineTopic } from '@app/platform/topic';
import { Controller, Module } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { setTimeout as sleep } from 'node:timers/promises';
import { DataSource } from 'typeorm';
import { z } from 'zod';
import { Executor } from '../../../libs/platform/src/jobs/executor/executor.js';
import { type Job, Ledger, UPDATE_ROW, UPDATE_ROWS } from '../work.js';
import { bootService } from './nest-service.js';
import { compete, hasRecorded, record, settings, wasSlow } from './shared.js';

const {
  handler = 'noop',
  waitMs,
  commit,
  partitions,
  input = 'unused',
  output = 'unused',
} = settings;

const schema = z.object({
  id: z.int(),
  group: z.string(),
  place: z.int(),
  fault: z.enum(['fail', 'slow']).optional(),
  padding: z.string(),
});
const Work = defineJob('work', { schema, group: (job) => job.group });
const Input = defineTopic(input, { schema, key: (job) => job.group, partitions });
const Output = defineTopic(output, { schema, key: (job) => job.group, partitions });

@Controller()
class Noop {
  @OnJob(Work)
  handle(@Payload() job: Job) {
    record(job);
  }
}

@Controller()
class Wait {
  @OnJob(Work)
  async handle(@Payload() job: Job) {
    record(job);
    await sleep(waitMs);
  }
}

@Controller()
class Update {
  @OnJob(Work)
  async handle(@Payload() job: Job, @Ctx() context: JobContext) {
    record(job);
    await context.transaction((tx) => tx.query(UPDATE_ROW, [job.id]));
  }
}

@Controller()
class UpdateBatch {
  @OnJobBatch(Work)
  async handle(@Payload() jobs: Job[], @Ctx() context: BatchContext) {
    jobs.forEach(record);
    await context.transaction((tx) => tx.query(UPDATE_ROWS, [jobs.map(({ id }) => id)]));
  }
}

@Controller()
class Consume {
  @OnMessage(Input)
  handle(@Payload() job: Job) {
    record(job);
  }
}

const hotKey = new Ledger();

@Controller()
class ConsumeWithHotKey {
  @OnMessage(Input)
  async handle(@Payload() job: Job) {
    if (job.group !== 'hot') return record(job);
    hotKey.record(job);
    await sleep(waitMs);
  }
}

@Controller()
class Forward {
  constructor(private readonly outbox: Outbox) {}

  @OnMessage(Input, { policy: { commit } })
  async handle(@Payload() job: Job, @Ctx() context: JobContext) {
    if (await wasSlow(job)) return;
    // A job that shared a commit may be run again. The rows and the output show what it did.
    if (!commit || !hasRecorded(job)) record(job);
    if (waitMs) await sleep(waitMs);
    await context.transaction(async (tx) => {
      await tx.query(UPDATE_ROW, [job.id]);
      await this.outbox.publish(tx, Output, job);
    });
  }
}

@Controller()
class ForwardBatch {
  constructor(private readonly outbox: Outbox) {}

  @OnMessageBatch(Input)
  async handle(@Payload() jobs: Job[], @Ctx() context: BatchContext) {
    jobs.forEach(record);
    await context.transaction(async (tx) => {
      await tx.query(UPDATE_ROWS, [jobs.map(({ id }) => id)]);
      for (const job of jobs) await this.outbox.publish(tx, Output, job);
    });
  }
}

const controllers = {
  noop: Noop,
  wait: Wait,
  update: Update,
  updateBatch: UpdateBatch,
  consume: Consume,
  consumeWithHotKey: ConsumeWithHotKey,
  forward: Forward,
  forwardBatch: ForwardBatch,
};

@Module({
  imports: [ServiceModule.forRoot({ name: 'bench', publishes: settings.output ? [Output] : [] })],
  controllers: [controllers[handler as keyof typeof controllers]],
})
class AppModule {}

const { app, join, start } = await bootService(AppModule);
const [dataSource, queue] = [app.get(DataSource), app.get(Jobs)];

compete({
  join,
  start,
  enqueue: (jobs) =>
    dataSource.transaction(async (tx) => {
      for (const job of jobs) await queue.enqueue(tx, Work, job);
    }),
  hotKey: () => ({ count: hotKey.count, problem: hotKey.problem }),
  origins: () => app.get(Executor).origins().length,
});
