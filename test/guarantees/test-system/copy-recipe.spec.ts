// The manual's recipes for a read copy and a long job. `npm run test:backfill` runs them under faults.
import { Operator } from '@app/platform/ops';
import { createTestSystem } from '@app/platform/testing';
import { DataSource } from 'typeorm';
import { expect, onTestFinished, test } from 'vitest';
import { CatalogModule } from '../../backfill/services/catalog.module.js';
import { WritePriceList } from '../../backfill/services/price-lists.js';
import { SearchModule } from '../../backfill/services/search.module.js';
import { PriceLine, Product } from '../../backfill/services/tables.js';

test('a copy gets the old rows and the changes, and a price list has every product', async () => {
  const system = await createTestSystem({ catalog: CatalogModule, search: SearchModule });
  onTestFinished(() => system.close());
  const { catalog, search } = system.apps;
  const [source, copy] = [catalog, search].map((app) => app.get(DataSource).manager);
  await source.query(`INSERT INTO product SELECT n, 'old', n FROM generate_series(1, 250) AS n`);

  await catalog.get(Operator).backfill('products', 'a test');
  await catalog.drain();
  await catalog.fetch('/products/7', { method: 'DELETE' });
  await catalog.fetch('/products', {
    method: 'PUT',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ sku: '8', name: 'new', cents: 1 }),
  });
  await catalog.enqueue(WritePriceList, { listId: 'all' });
  await system.drain();

  const order = { sku: 'ASC' } as const;
  expect(await copy.find(Product, { order })).toEqual(await source.find(Product, { order }));
  expect(await copy.countBy(Product, { name: 'old' })).toBe(248);
  expect(await source.count(PriceLine)).toBe(249);
});
