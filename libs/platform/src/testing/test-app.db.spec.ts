import { Controller, Module } from '@nestjs/common';
import { Query, Resolver } from '@nestjs/graphql';
import { Ctx, Payload } from '@nestjs/microservices';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { SubgraphModule } from '../graphql/index.js';
import { defineJob, JobContext, Jobs, OnJob } from '../jobs/index.js';
import { OnMessage, Outbox } from '../kafka/index.js';
import { ServiceModule } from '../service/index.js';
import { defineTopic } from '../topic/index.js';
import { createTestApp, type TestApp } from './index.js';

const Order = z.object({ id: z.string(), failures: z.number().optional() });
type Order = z.infer<typeof Order>;

const Orders = defineTopic('orders', { schema: Order, key: (order) => order.id });
const Reminders = defineTopic('reminders', { schema: Order, key: (order) => order.id });
const Remind = defineJob('remind', { schema: Order, group: (order) => order.id });

@Controller()
class OrderHandlers {
  constructor(
    private readonly jobs: Jobs,
    private readonly outbox: Outbox,
  ) {}

  @OnMessage(Orders)
  async place(@Payload() order: Order, @Ctx() job: JobContext) {
    await job.transaction((tx) => this.jobs.enqueue(tx, Remind, order, { delay: '1d' }));
  }

  @OnJob(Remind)
  async remind(@Payload() { id, failures = 0 }: Order, @Ctx() job: JobContext) {
    if (job.attempt <= failures) throw new Error('The mail server is down');
    await job.transaction((tx) => this.outbox.publish(tx, Reminders, { id }));
  }
}

@Resolver()
class OrderResolver {
  @Query(() => String)
  broken() {
    throw new Error('The real cause');
  }
}

@Module({
  imports: [
    ServiceModule.forRoot({ name: 'orders', publishes: [Reminders] }),
    SubgraphModule.forRoot(),
  ],
  controllers: [OrderHandlers],
  providers: [OrderResolver],
})
class AppModule {}

let app: TestApp;
beforeEach(async () => void (app = await createTestApp(AppModule)));
afterEach(() => app.close());

test('a delayed job waits until a drain skips the wait', async () => {
  await app.deliver(Orders, { id: 'a' });
  await app.drain();
  expect(app.published(Reminders)).toEqual([]);

  await app.drain({ skipWaits: true });
  expect(app.published(Reminders)).toEqual([{ id: 'a' }]);
});

test('a drain throws each failure once, and a retry waits to be skipped to', async () => {
  await app.enqueue(Remind, { id: 'a', failures: 1 });
  await expect(app.drain()).rejects.toThrow('remind failed for "a": The mail server is down');
  await app.drain();
  expect(app.published(Reminders)).toEqual([]);

  await app.drain({ skipWaits: true });
  expect(app.published(Reminders)).toEqual([{ id: 'a' }]);
});

test('an invalid message, and a topic with no handler, are errors', async () => {
  await app.deliverRaw('orders', 'a', '{"id":7}');
  await expect(app.drain()).rejects.toThrow(/failed for "a": .*id: .*expected string/);
  await expect(app.deliver(Reminders, { id: 'a' })).rejects.toThrow('no handler for topic');
});

test("a resolver's failure comes with its cause, even while fetch is mocked", async () => {
  const mock = vi.spyOn(globalThis, 'fetch').mockResolvedValue(new Response());
  onTestFinished(() => mock.mockRestore());

  expect((await app.graphql('{ broken }')).errors).toMatchObject([
    { message: 'Internal server error: The real cause' },
  ]);
});
