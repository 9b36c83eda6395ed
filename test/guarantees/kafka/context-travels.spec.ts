// A request's correlation id and what `contextOf` takes from it reach all that comes of it.
import { currentContext, withContext } from '@app/platform/app';
import {
  defineJob,
  Jobs,
  OnJob,
  PermanentError,
  type BatchContext,
  type JobContext,
} from '@app/platform/jobs';
import { OnMessage, OnMessageBatch, Outbox } from '@app/platform/kafka';
import { Operator } from '@app/platform/ops';
import { createTestApp } from '@app/platform/testing';
import { ServiceModule } from '@app/platform/service';
import { Body, Controller, Logger, Module, Post } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { DataSource } from 'typeorm';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { startReady, Step, stepTopic, testService } from './support.js';

const [Orders, Invoices] = [stepTopic(1), stepTopic(1)];
const Remind = defineJob('remind', {
  schema: Step,
  group: (it) => it.key,
  policy: { whenExhausted: 'skip' },
});

@Controller()
class OrdersController {
  constructor(
    private readonly db: DataSource,
    private readonly outbox: Outbox,
  ) {}

  @Post('orders')
  async place(@Body() order) {
    const headers = { 'x-schema-version': '2' };
    await this.db.transaction((tx) => this.outbox.publish(tx, Orders, order, { headers }));
  }
}

test('from a request, through Kafka, a delayed job and a replay, to the log', async () => {
  const seen = [];
  let broken = true;

  @Controller()
  class Billing {
    constructor(private readonly jobs: Jobs) {}

    @OnMessage(Orders)
    async bill(@Payload() order, @Ctx() job: JobContext) {
      seen.push(job.source.headers['x-schema-version']);
      await job.transaction((tx) => this.jobs.enqueue(tx, Remind, order, { delay: '1ms' }));
    }

    @OnJob(Remind)
    async remind(@Payload() _, @Ctx() job: JobContext) {
      if (broken) throw new PermanentError('No mail server');
      new Logger().error('Reminded');
      seen.push(job.context, currentContext());
    }
  }

  const options = { propagate: ['X-Tenant-Id'], env: { LOG_LEVEL: 'error', LOG_FORMAT: 'json' } };
  const contextOf = ({ headers }) => ({ 'x-tenant-id': headers['x-tenant-id'] });
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const logged = (text: string) =>
    write.mock.calls
      .map(([line]) => String(line))
      .filter((it) => it.includes(text))
      .map((it) => JSON.parse(it));
  const orders = await startReady(
    await testService({
      ...options,
      contextOf,
      controllers: [OrdersController],
      publishes: [Orders],
    }),
  );
  const billing = await startReady(await testService({ ...options, controllers: [Billing] }));

  const response = await fetch(`${await orders.app.getUrl()}/orders`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', 'x-tenant-id': 'acme', 'x-other': 'no' },
    body: JSON.stringify({ key: 'a', n: 1 }),
  });
  const correlationId = response.headers.get('x-correlation-id');
  const context = { 'x-correlation-id': correlationId, 'x-tenant-id': 'acme' };
  const fields = { correlationId, 'x-tenant-id': 'acme', jobType: 'remind' };
  await expect.poll(() => logged('Dead-lettered')).toMatchObject([fields]);

  const [{ jobId: id }] = logged('Dead-lettered');
  const detail = await fetch(`${await billing.app.getUrl()}/ops/job?id=${id}`);
  expect(await detail.json()).toMatchObject({ context });

  broken = false;
  await withContext({ 'x-tenant-id': 'the operator' }, () =>
    billing.app.get(Operator).replay({ id }, 'test'),
  );
  await expect.poll(() => seen).toEqual(['2', context, context]);
  expect(logged('Reminded')).toMatchObject([fields]);
});

describe('in one service', () => {
  let eachItsOwn: boolean;

  @Controller()
  class Batches {
    constructor(private readonly outbox: Outbox) {}

    @OnMessageBatch(Orders)
    async bill(@Payload() orders, @Ctx() batch: BatchContext) {
      if (!eachItsOwn) {
        return batch.transaction((tx) => this.outbox.publish(tx, Invoices, orders[0]));
      }
      await batch.transaction(async (tx) => {
        for (const [index, job] of batch.jobs.entries()) {
          await withContext(job.context, () => this.outbox.publish(tx, Invoices, orders[index]!));
        }
      });
    }
  }

  @Module({
    imports: [
      ServiceModule.forRoot({
        name: 'billing',
        propagate: ['x-tenant-id'],
        publishes: [Orders, Invoices],
      }),
    ],
    controllers: [Batches, OrdersController],
  })
  class AppModule {}

  let app: Awaited<ReturnType<typeof createTestApp>>;
  beforeAll(async () => void (app = await createTestApp(AppModule)));
  afterAll(() => app.close());

  const both = ['1', '2'].map((id) => ({ 'x-correlation-id': id, 'x-tenant-id': 'acme' }));
  const order = { key: 'a', n: 0 };

  test.for([
    ['its own values, where the handler says whose work it does', true, both],
    ['only the values that all share, otherwise', false, [{ 'x-tenant-id': 'acme' }]],
  ] as const)('what a batch publishes for a job has %s', async ([, own, expected]) => {
    eachItsOwn = own;
    const before = app.published(Invoices).length;
    for (const headers of both) await app.deliver(Orders, order, { headers });
    await app.drain();
    expect(app.publishedHeaders(Invoices).slice(before)).toEqual(expected);
  });

  test("with no contextOf, a caller's header does not travel", async () => {
    const headers = { 'x-correlation-id': '1', 'x-tenant-id': 'theirs' };
    await app.fetch('/orders', { json: order, headers });
    await app.drain();
    expect(app.publishedHeaders(Orders)).toEqual([
      { 'x-correlation-id': '1', 'x-schema-version': '2' },
    ]);
  });

  test("a value past the limit is left out, and a request's correlation id replaced", async () => {
    const long = 'x'.repeat(1025);
    const response = await app.fetch('/orders', {
      json: order,
      headers: { 'x-correlation-id': long },
    });
    expect(response.headers.get('x-correlation-id')).toHaveLength(36);

    await app.deliver(Orders, order, { headers: { 'x-tenant-id': long, 'X-Correlation-ID': '3' } });
    await app.drain();
    expect(app.publishedHeaders(Invoices).at(-1)).toEqual({ 'x-correlation-id': '3' });
  });

  test.for([
    [{ ce_id: 'mine' }, 'is set by the outbox'],
    [{ version: 2 }, 'text as its value'],
    [{ note: 'x'.repeat(16_000) }, 'over 16000 bytes'],
  ])('publish refuses headers that it could not send: %#', async ([headers, reason]: any) => {
    const publishing = app
      .get(DataSource)
      .transaction((tx) => app.get(Outbox).publish(tx, Orders, order, { headers }));
    await expect(publishing).rejects.toThrow(reason);
  });

  test('credentials cannot be propagated', () => {
    expect(() => ServiceModule.forRoot({ name: 'a', propagate: ['Authorization'] })).toThrow(
      '"authorization" cannot be propagated',
    );
  });
});
