// "Tenants" in docs/jobs.md: a tenant goes from a token to another service's rows.
import { currentContext } from '@app/platform/app';
import { defineLimit, JobContext } from '@app/platform/jobs';
import { OnMessage, Outbox } from '@app/platform/kafka';
import { ServiceModule } from '@app/platform/service';
import { createTestSystem } from '@app/platform/testing';
import { defineTopic } from '@app/platform/topic';
import { Body, Controller, ForbiddenException, Get, Module, Post } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { DataSource, Entity, PrimaryColumn } from 'typeorm';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';

const Order = z.object({ id: z.string() });
type Order = z.infer<typeof Order>;
const Orders = defineTopic('orders', { schema: Order, key: (order) => order.id });
const Billing = defineLimit('billing', { jobs: 20, per: '1s' });

@Entity()
class Invoice {
  @PrimaryColumn('text') tenant: string;
  @PrimaryColumn('text') id: string;
}

class CreateInvoices1800000000000 {
  up = (runner) =>
    runner.query('CREATE TABLE invoice (tenant text, id text, PRIMARY KEY (tenant, id))');
}

function currentTenant(): string {
  const tenant = currentContext()['x-tenant-id'];
  if (!tenant) throw new ForbiddenException('This needs a tenant');
  return tenant;
}

@Controller('orders')
class OrderRoutes {
  constructor(
    private readonly db: DataSource,
    private readonly outbox: Outbox,
  ) {}

  @Post()
  place(@Body() order: Order) {
    return this.db.transaction((tx) => this.outbox.publish(tx, Orders, order));
  }
}

@Controller('invoices')
class Invoices {
  constructor(private readonly db: DataSource) {}

  @OnMessage(Orders, {
    fairBy: (_, { headers }) => headers['x-tenant-id'],
    policy: { limit: Billing },
  })
  async bill(@Payload() { id }: Order, @Ctx() job: JobContext) {
    await job.transaction((tx) => tx.insert(Invoice, { tenant: currentTenant(), id }));
  }

  @Get()
  list() {
    return this.db.manager.findBy(Invoice, { tenant: currentTenant() });
  }
}

function service(name: string, controller, options: object) {
  const root = ServiceModule.forRoot({
    name,
    propagate: ['x-tenant-id'],
    contextOf: ({ caller }) => ({ 'x-tenant-id': caller.claims.tenant }),
    ...options,
  });
  @Module({ imports: [root], controllers: [controller] })
  class AppModule {}
  return AppModule;
}

test("each tenant sees its own rows, and a caller with none sees nobody's", async () => {
  const system = await createTestSystem({
    orders: service('orders', OrderRoutes, { publishes: [Orders] }),
    billing: service('billing', Invoices, {
      entities: [Invoice],
      migrations: [CreateInvoices1800000000000],
    }),
  });
  onTestFinished(() => system.close());
  const { orders, billing } = system.apps;
  for (const tenant of ['acme', 'zeta']) {
    await orders.as({ claims: { tenant } }).fetch('/orders', { json: { id: '1' } });
  }
  await system.drain();

  const headers = { 'x-tenant-id': 'zeta' };
  const own = await billing.as({ claims: { tenant: 'acme' } }).fetch('/invoices', { headers });
  expect(await own.json()).toEqual([{ tenant: 'acme', id: '1' }]);
  expect((await billing.as({}).fetch('/invoices', { headers })).status).toBe(403);
});
