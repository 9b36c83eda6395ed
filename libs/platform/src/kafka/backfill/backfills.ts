import { BadRequestException, Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { z } from 'zod';
import { ServiceDataSource } from '../../database/database.js';
import { LibraryPool } from '../../database/library-pool.js';
import { within } from '../../execution/execution.js';
import { defineJob, type JobDefinition } from '../../jobs/define-job.js';
import { Jobs } from '../../jobs/enqueue/jobs.js';
import { Handlers } from '../../jobs/handlers.js';
import type { Topic } from '../../topic/define-topic.js';
import { checkOptionNames } from '../../util/option-names.js';
import { Outbox, PUBLISHED_TOPICS } from '../outbox/outbox.js';
import { BackfillHandler, POLICY } from './backfill-handler.js';
import { backfillJobType, beginBackfill } from './backfill-rows.js';
import { hasBackfill } from './backfilled.js';
import { SourceTable } from './source-table.js';

/** Rows a second. About what one instance of a plain consumer keeps up with. */
export const DEFAULT_RATE = 2000;
const MAX_RATE = 1_000_000;

/** The backfills that the service declares. Each is a timer, so there is at most one job for a topic. */
@Injectable()
export class Backfills implements OnModuleInit {
  private readonly byTopic = new Map<string, BackfillHandler>();

  constructor(
    @Inject(PUBLISHED_TOPICS) private readonly published: Topic[],
    private readonly dataSource: ServiceDataSource,
    private readonly pool: LibraryPool,
    private readonly handlers: Handlers,
    private readonly jobs: Jobs,
    private readonly outbox: Outbox,
  ) {}

  onModuleInit(): void {
    for (const topic of this.published.filter(hasBackfill)) {
      if (this.byTopic.has(topic.name)) {
        throw new TypeError(
          `The topic "${topic.name}" has two backfills in "publishes". Keep one.`,
        );
      }
      const table = new SourceTable(this.dataSource, topic);
      const handler = new BackfillHandler(topic, table, this.outbox, this.pool);
      this.byTopic.set(topic.name, handler);
      this.handlers.add(handler);
    }
  }

  /** The name of the entity that is published. It throws if the topic has no backfill. */
  entityOf(topic: string): string {
    const handler = this.byTopic.get(topic);
    if (handler) return handler.table.metadata.name;
    const names = this.published.map(({ name }) => name);
    throw new BadRequestException(
      names.includes(topic)
        ? `The topic "${topic}" has no backfill. In "publishes", declare it with backfilled().`
        : `This service does not publish ${JSON.stringify(topic)}. It publishes: ${names.join(', ') || 'nothing'}.`,
    );
  }

  /** Starts one, or goes on with the one that is not finished. Replacing its job ends any backoff. */
  async start(topic: string, options: { rate?: number; restart?: boolean }): Promise<void> {
    const job = this.jobOf(topic);
    checkOptionNames('backfill()', options, ['rate', 'restart']);
    if (!z.int().min(1).max(MAX_RATE).optional().safeParse(options.rate).success) {
      throw new BadRequestException(`A rate is a whole number of rows, from 1 to ${MAX_RATE}`);
    }
    await this.dataSource.transaction(async (tx) => {
      await beginBackfill(tx, topic, options, DEFAULT_RATE);
      // Or every message would carry the tenant of whoever asked.
      await within({ context: undefined }, () => this.jobs.enqueue(tx, job, null, { key: topic }));
    });
  }

  async stop(topic: string): Promise<void> {
    const job = this.jobOf(topic);
    await this.dataSource.transaction((tx) => this.jobs.cancel(tx, job, topic));
  }

  private jobOf(topic: string): JobDefinition<null> {
    this.entityOf(topic);
    const type = backfillJobType(topic);
    const job = defineJob('backfill', { schema: z.null(), group: () => topic, policy: POLICY });
    return { ...job, type, queue: type };
  }
}
