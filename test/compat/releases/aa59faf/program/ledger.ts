// A service that writes down each job that it runs, so that a test can count them and see their order.
import { AppIdentity } from '@app/platform/app';
import {
  BatchContext,
  defineJob,
  defineRecurringJob,
  JobContext,
  Jobs,
  OnJob,
  OnJobBatch,
  PermanentError,
  RetryLater,
  type Duration,
  type JobDefinition,
  type JobInfo,
  type Policy,
  type Tick,
} from '@app/platform/jobs';
import { OnMessage, OnMessageBatch, Outbox } from '@app/platform/kafka';
import { ServiceModule } from '@app/platform/service';
import { count, defineSettings, duration } from '@app/platform/settings';
import { defineTopic, isoDate, type Topic } from '@app/platform/topic';
import {
  Body,
  Controller,
  Injectable,
  Module,
  Post,
  type MiddlewareConsumer,
} from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import express from 'express';
import { setTimeout } from 'node:timers/promises';
import { Column, DataSource, Entity, PrimaryGeneratedColumn } from 'typeorm';
import type { EntityManager, MigrationInterface, QueryRunner } from 'typeorm';
import { z } from 'zod';

const schema = z.object({
  key: z.string(),
  n: z.int(),
  text: z.string().optional(),
  at: isoDate.optional(),
  /** How the handler fails while LEDGER_FAILS is set. */
  fault: z.enum(['error', 'permanent', 'later', 'hang']).optional(),
  /** Sends a message on through a job and the outbox. */
  forward: z.boolean().optional(),
});
export type Item = z.output<typeof schema>;

const group = (item: Item): string => item.key;
const policy: Policy = { attempts: 3, backoff: { initial: '30m', max: '1h' }, timeout: '5m' };

export const In: Topic<Item> = defineTopic('ledger-in', { schema, key: group, partitions: 4 });
export const Out = defineTopic('ledger-out', {
  schema: schema.nullable(),
  key: group,
  partitions: 4,
});
export const Step: JobDefinition<Item> = defineJob('step', { schema, group, policy });
export const Chore = defineJob('chore', {
  schema,
  group,
  queue: 'chores',
  policy: { whenExhausted: 'skip', batch: 10, concurrency: 2, rateLimit: { jobs: 999, per: '1s' } },
});
export const Hourly = defineRecurringJob('hourly', { cron: '0 * * * *', policy: { keep: 'all' } });

@Injectable()
export class LedgerSettings extends defineSettings({
  LEDGER_FAILS: z.stringbool().default(false),
  LEDGER_HANG: duration('4m'),
  LEDGER_PAGE: count(10),
}) {}

@Entity('entry')
export class Entry {
  @PrimaryGeneratedColumn() serial!: number;
  @Column('text') type!: string;
  @Column('text') key!: string;
  @Column('int') n!: number;
  @Column('text') payload!: string;
  @Column('uuid') job!: string;
  @Column('int') attempt!: number;
  @Column('text', { nullable: true }) source!: string | null;
  @Column('text') instance!: string;
}

class CreateEntry1798200000000 implements MigrationInterface {
  readonly name = 'CreateEntry1798200000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`CREATE TABLE entry (
      serial serial PRIMARY KEY, type text NOT NULL, key text NOT NULL, n int NOT NULL,
      payload text NOT NULL, job uuid NOT NULL, attempt int NOT NULL, source text,
      instance text NOT NULL)`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE entry');
  }
}

export interface Order {
  to: 'step' | 'chore' | 'outbox' | 'tombstone';
  item: Item;
  delay?: Duration;
}

@Controller()
class Ledger {
  constructor(
    private readonly dataSource: DataSource,
    private readonly jobs: Jobs,
    private readonly outbox: Outbox,
    private readonly identity: AppIdentity,
    private readonly settings: LedgerSettings,
  ) {}

  /** Enqueues and publishes in one transaction, and returns the ids. */
  @Post('orders')
  place(@Body() orders: Order[]): Promise<string[]> {
    return this.dataSource.transaction(async (tx) => {
      const ids: string[] = [];
      for (const { to, item: sent, delay } of orders) {
        const item = schema.parse(sent);
        if (to === 'outbox') ids.push(await this.outbox.publish(tx, Out, item));
        else if (to === 'tombstone') ids.push(await this.outbox.tombstone(tx, Out, item.key));
        else ids.push(await this.jobs.enqueue(tx, to === 'step' ? Step : Chore, item, { delay }));
      }
      return ids;
    });
  }

  @OnMessage(In, { queue: 'default', policy })
  async receive(@Payload() item: Item, @Ctx() job: JobContext): Promise<void> {
    await this.failIfAsked(item, job.signal);
    await job.transaction(async (tx) => {
      await this.write(tx, item, job);
      if (item.forward) await this.jobs.enqueue(tx, Step, item);
    });
  }

  @OnJob(Step)
  async step(@Payload() item: Item, @Ctx() job: JobContext): Promise<void> {
    await this.failIfAsked(item, job.signal);
    await job.transaction(async (tx) => {
      await this.write(tx, item, job);
      if (item.forward) await this.outbox.publish(tx, Out, item);
    });
  }

  @OnJobBatch(Chore)
  async chores(@Payload() items: Item[], @Ctx() batch: BatchContext): Promise<void> {
    for (const item of items) await this.failIfAsked(item, batch.signal);
    await batch.transaction(async (tx) => {
      for (const [i, item] of items.entries()) await this.write(tx, item, batch.jobs[i]!);
    });
  }

  @OnMessageBatch(Out)
  async echo(@Payload() items: (Item | null)[], @Ctx() batch: BatchContext): Promise<void> {
    await batch.transaction(async (tx) => {
      for (const [i, item] of items.entries()) {
        if (item?.forward) await this.write(tx, item, batch.jobs[i]!);
      }
    });
  }

  @OnJob(Hourly)
  async hourly(@Payload() { tick }: Tick, @Ctx() job: JobContext): Promise<void> {
    await job.transaction((tx) => this.write(tx, { key: job.group, n: 0, at: tick }, job));
  }

  private async failIfAsked({ fault }: Item, signal: AbortSignal): Promise<void> {
    if (!this.settings.LEDGER_FAILS) return;
    if (fault === 'error') throw new Error('Failed for now');
    if (fault === 'permanent') throw new PermanentError('Failed for good');
    if (fault === 'later') throw new RetryLater('30m', 'Not yet');
    if (fault === 'hang') await setTimeout(this.settings.LEDGER_HANG, undefined, { signal });
  }

  private async write(tx: EntityManager, item: Item, job: JobInfo): Promise<void> {
    const { source } = job;
    await tx.insert(Entry, {
      type: job.type,
      key: item.key,
      n: item.n,
      payload: JSON.stringify(item),
      job: job.id,
      attempt: job.attempt,
      source: source
        ? JSON.stringify([source.topic, source.partition, source.offset, source.headers])
        : null,
      instance: this.identity.instanceId,
    });
  }
}

@Module({
  imports: [
    ServiceModule.forRoot({
      name: 'ledger',
      entities: [Entry],
      migrations: [CreateEntry1798200000000],
      publishes: [Out],
    }),
  ],
  controllers: [Ledger],
  providers: [LedgerSettings],
})
export class LedgerModule {
  configure(consumer: MiddlewareConsumer): void {
    consumer.apply(express.json()).forRoutes('orders');
  }
}
