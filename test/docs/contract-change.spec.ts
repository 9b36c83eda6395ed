// The examples of docs/messaging.md.
import { Controller, Module } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import type { JobContext } from '@app/platform/jobs';
import { OnMessage, Outbox } from '@app/platform/kafka';
import { ServiceModule } from '@app/platform/service';
import { createTestApp } from '@app/platform/testing';
import { defineTopic, isoDate } from '@app/platform/topic';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';

const order = z.object({
  orderId: z.string(),
  cents: z.int(),
  placedAt: isoDate,
  // Added later. Messages from before then have none.
  currency: z.string().default('EUR'),
});
type Order = z.output<typeof order>;

const Orders = defineTopic('orders', { schema: order, key: (it) => it.orderId });

const Invoices = defineTopic('invoices', {
  schema: order.pick({ orderId: true, cents: true, currency: true }),
  key: (it) => it.orderId,
});

@Controller()
class BillingHandlers {
  constructor(private readonly outbox: Outbox) {}

  @OnMessage(Orders, { policy: { attempts: 5, timeout: '10s' } })
  async bill(
    @Payload() { orderId, cents, currency }: Order,
    @Ctx() job: JobContext,
  ): Promise<void> {
    await job.transaction(async (tx) => {
      await this.outbox.publish(tx, Invoices, { orderId, cents, currency });
    });
  }
}

@Module({
  imports: [ServiceModule.forRoot({ name: 'billing', publishes: [Invoices] })],
  controllers: [BillingHandlers],
})
class AppModule {}

test('a consumer reads messages of an older contract, and of a newer one', async () => {
  const app = await createTestApp(AppModule);
  onTestFinished(() => app.close());
  const old = { orderId: 'a', cents: 100, placedAt: '2026-03-01T08:00:00Z' };

  await app.deliverRaw('orders', 'a', JSON.stringify(old));
  await app.deliverRaw('orders', 'a', JSON.stringify({ ...old, currency: 'SEK', coupon: 'X' }));
  await app.drain();

  expect(app.published(Invoices)).toEqual([
    { orderId: 'a', cents: 100, currency: 'EUR' },
    { orderId: 'a', cents: 100, currency: 'SEK' },
  ]);
});
