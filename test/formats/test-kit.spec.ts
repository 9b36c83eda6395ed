// The test kit serves topics of any format, with no registry.
import { Controller, Module } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import type { JobContext } from '@app/platform/jobs';
import { OnMessage, Outbox } from '@app/platform/kafka';
import { ServiceModule } from '@app/platform/service';
import { createTestApp } from '@app/platform/testing';
import { expect, onTestFinished, test } from 'vitest';
import { Customers, Invoices } from './contracts.js';

@Controller()
class Billing {
  constructor(private readonly outbox: Outbox) {}

  @OnMessage(Customers)
  async bill(@Payload() { id, tier }, @Ctx() job: JobContext) {
    const cents = tier === 'GOLD' ? 2 ** 31 : 500;
    await job.transaction((tx) => this.outbox.publish(tx, Invoices, { customer_id: id, cents }));
  }
}

@Module({
  imports: [ServiceModule.forRoot({ name: 'billing', publishes: [Invoices] })],
  controllers: [Billing],
})
class BillingModule {}

test("deliver() and published() work, and the contract's own schema is checked", async () => {
  const app = await createTestApp(BillingModule);
  onTestFinished(() => app.close());
  const customer = { id: 2n ** 60n + 1n, email: null, joined_at: new Date(0) };

  await app.deliver(Customers, { ...customer, tier: 'BASIC' });
  await app.drain();
  expect(app.published(Invoices)).toEqual([{ customer_id: customer.id, cents: 500 }]);

  await app.deliver(Customers, { ...customer, tier: 'GOLD' });
  await expect(app.drain()).rejects.toThrow(/does not fit the value schema.*cents: out of range/);
});
