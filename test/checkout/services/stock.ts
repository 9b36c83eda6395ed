import type { BatchContext } from '@app/platform/jobs';
import { OnMessageBatch, Outbox } from '@app/platform/kafka';
import { ServiceModule, startService } from '@app/platform/service';
import { Controller, Module } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { StockAnswers, StockCommands, type StockCommand } from './contracts.js';
import { LEDGER, move } from './ledger.js';
import { migration } from './migration.js';

@Controller()
class Handlers {
  constructor(private readonly outbox: Outbox) {}

  @OnMessageBatch(StockCommands)
  async handle(@Payload() commands: StockCommand[], @Ctx() batch: BatchContext) {
    await batch.transaction(async (tx) => {
      for (const { action, orderId, sku, quantity } of commands) {
        const reserved = await move(tx, sku, action === 'reserve' ? -quantity : quantity);
        if (action === 'release') continue;
        await this.outbox.publish(tx, StockAnswers, { orderId, sku, reserved });
      }
    });
  }
}

@Module({
  imports: [
    ServiceModule.forRoot({
      name: 'stock',
      migrations: [migration(LEDGER)],
      publishes: [StockAnswers],
    }),
  ],
  controllers: [Handlers],
})
class StockModule {}

await startService(StockModule);
