import { Public } from '@app/platform/auth';
import { defineJob, Jobs, OnJob, type JobContext } from '@app/platform/jobs';
import { Controller, Param, Post } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { DataSource, MoreThan } from 'typeorm';
import { z } from 'zod';
import { PriceLine, Product } from './tables.js';

const cursor = z.object({ after: z.string(), done: z.int(), total: z.int() });
type Cursor = z.output<typeof cursor>;

export const WritePriceList = defineJob('price-list.write', {
  schema: z.object({ listId: z.string() }),
  group: (job) => job.listId,
  cursor,
});

@Controller('price-lists')
export class PriceLists {
  constructor(
    private readonly dataSource: DataSource,
    private readonly jobs: Jobs,
  ) {}

  @Post(':listId')
  @Public()
  async begin(@Param('listId') listId: string): Promise<void> {
    await this.dataSource.transaction((tx) => this.jobs.enqueue(tx, WritePriceList, { listId }));
  }

  @OnJob(WritePriceList)
  async write(
    @Payload() { listId }: { listId: string },
    @Ctx() job: JobContext<Cursor>,
  ): Promise<void> {
    const products = this.dataSource.getRepository(Product);
    let at = job.cursor ?? { after: '', done: 0, total: await products.count() };
    for (;;) {
      const page = await products.find({
        where: { sku: MoreThan(at.after) },
        order: { sku: 'ASC' },
        take: 100,
      });
      const last = page.at(-1);
      if (!last) return;
      at = { ...at, after: last.sku, done: at.done + page.length };
      const lines = page.map(({ sku, cents }) => ({ listId, sku, cents }));
      await job.checkpoint(at, (tx) => tx.insert(PriceLine, lines));
    }
  }
}
