import { defineJob, Jobs, OnJob, type BatchContext, type JobContext } from '@app/platform/jobs';
import { OnMessageBatch, Outbox } from '@app/platform/kafka';
import { ServiceModule, startService } from '@app/platform/service';
import { Controller, Module } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import type { EntityManager } from 'typeorm';
import { PaymentCommands, Payments, type PaymentCommand } from './contracts.js';
import { LEDGER, move } from './ledger.js';
import { migration } from './migration.js';

const Review = defineJob('review', {
  schema: PaymentCommands.codec.schema,
  group: (command) => command.customer,
  policy: { attempts: Infinity, backoff: { initial: '200ms', max: '2s' }, timeout: '2s' },
});

@Controller()
class Handlers {
  constructor(
    private readonly jobs: Jobs,
    private readonly outbox: Outbox,
  ) {}

  @OnMessageBatch(PaymentCommands)
  async handle(@Payload() commands: PaymentCommand[], @Ctx() batch: BatchContext) {
    await batch.transaction(async (tx) => {
      for (const command of commands) {
        if (command.action === 'refund') await move(tx, command.customer, command.cents);
        else if (!command.customer.startsWith('reviewed')) await this.charge(tx, command);
        // Around the checkout's timeout, so that some of these payments race with its timer.
        else await this.jobs.enqueue(tx, Review, command, { delay: Number(process.env.REVIEW_MS) });
      }
    });
  }

  @OnJob(Review)
  async review(@Payload() command: PaymentCommand, @Ctx() job: JobContext) {
    const { ok } = await fetch(process.env.OUTSIDE_URL!, { signal: job.signal });
    if (!ok) throw new Error('The reviewer is down');
    await job.transaction((tx) => this.charge(tx, command));
  }

  private async charge(tx: EntityManager, { orderId, customer, cents }: PaymentCommand) {
    const charged = await move(tx, customer, -cents);
    await this.outbox.publish(tx, Payments, { orderId, customer, charged });
  }
}

@Module({
  imports: [
    ServiceModule.forRoot({
      name: 'payments',
      migrations: [migration(LEDGER)],
      publishes: [Payments],
    }),
  ],
  controllers: [Handlers],
})
class PaymentsModule {}

await startService(PaymentsModule);
