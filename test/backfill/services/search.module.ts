import type { BatchContext } from '@app/platform/jobs';
import { OnMessageBatch } from '@app/platform/kafka';
import { ServiceModule } from '@app/platform/service';
import { Controller, Module } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { In } from 'typeorm';
import { Products, type ProductMessage } from './contracts.js';
import { CreateTables1799000000000, Product } from './tables.js';

@Controller()
class ProductCopy {
  @OnMessageBatch(Products)
  async copy(
    @Payload() products: (ProductMessage | null)[],
    @Ctx() batch: BatchContext,
  ): Promise<void> {
    // Each key's last message wins. A tombstone is null, so its key comes from its job.
    const latest = new Map(batch.jobs.map((job, at) => [job.key, products[at]]));
    const kept = [...latest.values()].flatMap((it) => it ?? []);
    const deleted = [...latest.keys()].filter((sku) => !latest.get(sku));
    await batch.transaction(async (tx) => {
      if (kept.length > 0) await tx.upsert(Product, kept, ['sku']);
      if (deleted.length > 0) await tx.delete(Product, { sku: In(deleted) });
    });
  }
}

@Module({
  imports: [
    ServiceModule.forRoot({
      name: 'search',
      entities: [Product],
      migrations: [CreateTables1799000000000],
    }),
  ],
  controllers: [ProductCopy],
})
export class SearchModule {}
