// A service with several job types and one route. It sets no setting and no policy.
import { Public } from '@app/platform/auth';
import { defineJob, type JobContext, Jobs, OnJob } from '@app/platform/jobs';
import { ServiceModule } from '@app/platform/service';
import { Controller, Get, Module } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { DataSource } from 'typeorm';
import { z } from 'zod';
import { type Job, UPDATE_ROW } from '../work.js';
import { bootService } from './nest-service.js';
import { compete, record, settings } from './shared.js';

const READ_ROW = 'SELECT id FROM item WHERE id = $1';

const schema = z.object({ id: z.int(), group: z.string(), place: z.int(), padding: z.string() });
const types = Array.from({ length: settings.types }, (_, at) =>
  defineJob(`work${at}`, { schema, group: (job) => job.group }),
);

function handlerOf(type: (typeof types)[number]) {
  @Controller()
  class Work {
    constructor(private readonly dataSource: DataSource) {}

    @OnJob(type)
    async handle(@Payload() job: Job, @Ctx() context: JobContext) {
      record(job);
      if (settings.noop) return;
      await context.transaction(async (tx) => {
        await tx.query(UPDATE_ROW, [job.id]);
        await this.dataSource.query(READ_ROW, [job.id]);
      });
    }
  }
  return Work;
}

@Controller()
class Api {
  constructor(private readonly dataSource: DataSource) {}

  @Public()
  @Get('item')
  item() {
    return this.dataSource.query(READ_ROW, [0]);
  }
}

@Module({
  imports: [ServiceModule.forRoot({ name: 'bench' })],
  controllers: [Api, ...types.map(handlerOf)],
})
class AppModule {}

const { app, join, start } = await bootService(AppModule);
const [dataSource, queue] = [app.get(DataSource), app.get(Jobs)];

compete({
  join,
  start,
  // The count of groups is a multiple of that of types, so a group has one type.
  enqueue: (jobs) =>
    dataSource.transaction(async (tx) => {
      for (const job of jobs) await queue.enqueue(tx, types[job.id % types.length]!, job);
    }),
  port: () => app.getHttpServer().address().port,
});
