import { Public } from '@app/platform/auth';
import { backfilled, Outbox } from '@app/platform/kafka';
import { ServiceModule } from '@app/platform/service';
import { Body, Controller, Delete, Module, Param, Put } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Products, type ProductMessage } from './contracts.js';
import { PriceLists } from './price-lists.js';
import { CreateTables1799000000000, PriceLine, Product } from './tables.js';

const toMessage = ({ sku, name, cents }: Product): ProductMessage => ({ sku, name, cents });

@Controller('products')
@Public()
class ProductRoutes {
  constructor(
    private readonly dataSource: DataSource,
    private readonly outbox: Outbox,
  ) {}

  @Put()
  async save(@Body() product: Product): Promise<void> {
    await this.dataSource.transaction(async (tx) => {
      await tx.upsert(Product, product, ['sku']);
      await this.outbox.publish(tx, Products, toMessage(product));
    });
  }

  @Delete(':sku')
  async remove(@Param('sku') sku: string): Promise<void> {
    await this.dataSource.transaction(async (tx) => {
      const { affected } = await tx.delete(Product, { sku });
      // With no row there is no lock, and the tombstone could overtake an insert.
      if (affected) await this.outbox.tombstone(tx, Products, sku);
    });
  }
}

@Module({
  imports: [
    ServiceModule.forRoot({
      name: 'catalog',
      entities: [Product, PriceLine],
      migrations: [CreateTables1799000000000],
      publishes: [backfilled(Products, { entity: Product, message: toMessage })],
    }),
  ],
  controllers: [ProductRoutes, PriceLists],
})
export class CatalogModule {}
