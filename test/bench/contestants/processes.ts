// One message for each step. The messages are stored before the clock starts, so Kafka has no part.
import type { JobContext } from '@app/platform/jobs';
import { OnMessage } from '@app/platform/kafka';
import { defineProcess, On, OnTimer, type Step } from '@app/platform/process';
import { ServiceModule } from '@app/platform/service';
import { defineTopic } from '@app/platform/topic';
import { Controller, Module } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { z } from 'zod';
import { Inbox } from '../../../libs/platform/src/kafka/inbox/inbox.js';
import type { Job } from '../work.js';
import { bootService } from './nest-service.js';
import { compete, record, settings } from './shared.js';

const Input = defineTopic('steps', {
  schema: z.object({ id: z.int(), group: z.string(), place: z.int(), padding: z.string() }),
  key: (job) => job.group,
  partitions: 1,
});

const Counter = defineProcess('counter', {
  state: z.object({ updates: z.int() }),
  timers: { expire: z.object({}) },
});

@Controller()
class Plain {
  @OnMessage(Input)
  async handle(@Payload() job: Job, @Ctx() context: JobContext) {
    record(job);
    await context.transaction((tx) =>
      tx.query('UPDATE counter SET updates = updates + 1 WHERE id = $1', [job.group]),
    );
  }
}

@Controller()
class Steps {
  @On(Counter, Input, (job) => job.group)
  count(@Payload() job: Job, @Ctx() step: Step<typeof Counter>) {
    record(job);
    step.state.updates++;
    if (settings.handler === 'timer') step.schedule('expire', {}, { delay: '1d' });
  }

  @OnTimer(Counter, 'expire')
  expire() {
    throw new Error('No timer is due');
  }
}

@Module({
  imports: [ServiceModule.forRoot({ name: 'bench' })],
  controllers: [settings.handler === 'plain' ? Plain : Steps],
})
class AppModule {}

const { app, join, start } = await bootService(AppModule);
const inbox = app.get(Inbox);

compete({
  join,
  start,
  enqueue: (jobs) =>
    inbox.store(
      inbox.subscriptions.get(Input.name)!,
      jobs.map((job) => ({
        partition: 0,
        offset: String(job.id),
        timestamp: '0',
        key: Buffer.from(job.group),
        value: Buffer.from(JSON.stringify(job)),
        headers: new Map(),
      })),
    ),
});
