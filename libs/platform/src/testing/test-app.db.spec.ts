import { Controller, Module } from '@nestjs/common';
import { Query, Resolver } from '@nestjs/graphql';
import { Ctx, Payload } from '@nestjs/microservices';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { SubgraphModule } from '../graphql/index.js';
import {
  defineJob,
  defineRecurringJob,
  JobContext,
  Jobs,
  OnJob,
  RetryLater,
} from '../jobs/index.js';
import { OnMessage, Outbox } from '../kafka/index.js';
import { ServiceModule } from '../service/index.js';
import { defineTopic } from '../topic/index.js';
import { createTestApp, type TestApp } from './index.js';

const Order = z.object({ id: z.string(), failures: z.number().optional() });
type Order = z.infer<typeof Order>;

const Orders = defineTopic('orders', { schema: Order, key: (order) => order.id });
const Reminders = defineTopic('reminders', { schema: Order, key: (order) => order.id });
const Remind = defineJob('remind', { schema: Order, group: (order) => order.id });
const Nightly = defineRecurringJob('nightly', { cron: '0 3 * * *', timeZone: 'Asia/Tokyo' });
const Beat = defineJob('beat', { schema: z.enum(['delay', 'wait']), group: () => 'beat' });
let ran: unknown[];
beforeEach(() => void (ran = []));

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

  @OnJob(Nightly)
  nightly(@Payload() { tick }: { tick: Date }) {
    ran.push(tick);
  }

  @OnJob(Beat)
  async beat(@Payload() how: 'delay' | 'wait', @Ctx() job: JobContext) {
    ran.push(how);
    if (how === 'wait') throw new RetryLater('10m');
    await job.transaction((tx) => this.jobs.enqueue(tx, Beat, how, { delay: '1h', key: 'beat' }));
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

test('a delayed job runs when the clock reaches its time', async () => {
  await app.deliver(Orders, { id: 'a' });
  await app.advance('23h');
  expect(app.published(Reminders)).toEqual([]);

  await app.advance('1h');
  expect(app.published(Reminders)).toEqual([{ id: 'a' }]);
});

test('an advance runs timers and retries in the order of their times, to the millisecond', async () => {
  const sent = () => app.published(Reminders).map(({ id }) => id);
  const inAnHour = new Date(Date.now() + 3_600_000);
  await app.enqueue(Remind, { id: 'last' }, { delay: '2h' });
  await app.enqueue(Remind, { id: 'at' }, { at: inAnHour });
  await app.enqueue(Remind, { id: 'retried', failures: 3 }, { delay: '10m' });
  await app.enqueue(Remind, { id: 'passed' }, { at: new Date(0) });
  await app.drain();
  expect(sent()).toEqual(['passed']);

  await app.advance('1h');
  expect(sent()).toEqual(['passed', 'retried', 'at']);
  await app.enqueue(Remind, { id: 'later' }, { at: new Date(app.now().getTime() + 1_800_000) });
  await app.advance('20m');
  expect(sent()).toHaveLength(3);
  await app.advance(2_399_999);
  expect(sent().slice(3)).toEqual(['later']);
  await app.advance('1ms');
  expect(sent().slice(3)).toEqual(['later', 'last']);
});

test('an advance runs each tick, among the timers that jobs set on the way', async () => {
  await app.enqueue(Beat, 'delay');
  await app.advance('2d');

  const ticks = ran.filter((it) => it instanceof Date);
  expect(ticks.map((tick) => tick.getUTCHours())).toEqual([18, 18]);
  expect(ran.indexOf(ticks[1]) - ran.indexOf(ticks[0])).toBe(25);
  expect(ran).toHaveLength(2 + 49);
});

test('an advance throws for a job that still fails at its end', async () => {
  await app.enqueue(Beat, 'wait');
  await expect(app.advance('30m')).rejects.toThrow('beat failed for "beat"');
  expect(ran.filter((it) => it === 'wait')).toHaveLength(4);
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
