// Handlers that write down each job that they run, so that a test can count them and see their order.
import { withContext } from '@app/platform/app';
import { BatchContext, defineJob, defineRecurringJob, JobContext } from '@app/platform/jobs';
import { Jobs, OnJob, OnJobBatch } from '@app/platform/jobs';
import { OnMessage, Outbox } from '@app/platform/kafka';
import { defineTopic } from '@app/platform/topic';
import { Body, Controller, Post } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { DataSource, type EntityManager } from 'typeorm';
import { failIfAsked, group, policy, schema, write, type Item } from './items.js';

const In = defineTopic('ledger-in', { schema, key: group, partitions: 4 });
export const Out = defineTopic('ledger-out', {
  schema: schema.nullable(),
  key: group,
  partitions: 4,
});
const Step = defineJob('step', { schema, group, policy });
const Chore = defineJob('chore', {
  schema,
  group,
  queue: 'chores',
  policy: { whenExhausted: 'skip', batch: 10 },
});
const Hourly = defineRecurringJob('hourly', { cron: '0 * * * *', policy: { keep: 'all' } });

interface Order {
  to: 'step' | 'chore' | 'cancel' | 'outbox' | 'tombstone';
  item: Item;
  delay?: `${number}${'m' | 'd'}`;
  /** Makes the job a timer. */
  key?: string;
  existing?: 'keep';
  context?: Record<string, string>;
}

@Controller()
export class Ledger {
  constructor(
    private readonly dataSource: DataSource,
    private readonly jobs: Jobs,
    private readonly outbox: Outbox,
  ) {}

  /** Enqueues and publishes in one transaction, and returns the ids. */
  @Post('orders')
  place(@Body() orders: Order[]): Promise<unknown[]> {
    return this.dataSource.transaction(async (tx) => {
      const ids: unknown[] = [];
      for (const order of orders) {
        ids.push(await withContext(order.context ?? {}, () => this.carryOut(tx, order)));
      }
      return ids;
    });
  }

  @OnMessage(In, { policy })
  receive(@Payload() item: Item, @Ctx() job: JobContext): Promise<void> {
    return this.step(item, job);
  }

  @OnJob(Step)
  async step(@Payload() item: Item, @Ctx() job: JobContext): Promise<void> {
    await failIfAsked(item, job.signal);
    await job.transaction((tx) => write(tx, item, job));
  }

  @OnJobBatch(Chore)
  async chores(@Payload() items: Item[], @Ctx() batch: BatchContext): Promise<void> {
    for (const item of items) await failIfAsked(item, batch.signal);
    await batch.transaction(async (tx) => {
      for (const [i, item] of items.entries()) await write(tx, item, batch.jobs[i]!);
    });
  }

  @OnJob(Hourly)
  async hourly(@Payload() { tick }: { tick: Date }, @Ctx() job: JobContext): Promise<void> {
    await job.transaction((tx) => write(tx, { key: job.group, n: 0, at: tick }, job));
  }

  private carryOut(tx: EntityManager, { to, item, delay, key, existing }: Order): Promise<unknown> {
    if (to === 'outbox') return this.outbox.publish(tx, Out, item);
    if (to === 'tombstone') return this.outbox.tombstone(tx, Out, item.key);
    if (to === 'cancel') return this.jobs.cancel(tx, Step, key!);
    return this.jobs.enqueue(tx, to === 'step' ? Step : Chore, item, { delay, key, existing });
  }
}
