import { ServiceModule } from '@app/platform/service';
import { Module } from '@nestjs/common';
import { FreezeInCommit } from '../../chaos/fixture/freeze-in-commit.js';
import { CheckoutSettings, CheckoutSteps } from './checkout.js';
import { PaymentCommands, StockCommands } from './contracts.js';
import { migration } from './migration.js';

@Module({
  imports: [
    ServiceModule.forRoot({
      name: 'orders',
      // No unique key: a step that commits twice must leave two rows.
      migrations: [migration('CREATE TABLE sale (order_id text, cents integer)')],
      publishes: [StockCommands, PaymentCommands],
    }),
  ],
  controllers: [CheckoutSteps],
  providers: [CheckoutSettings, FreezeInCommit],
})
export class OrdersModule {}
