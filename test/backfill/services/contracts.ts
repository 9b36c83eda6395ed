import { defineTopic } from '@app/platform/topic';
import { z } from 'zod';

export const product = z.object({ sku: z.string(), name: z.string(), cents: z.int() });
export type ProductMessage = z.output<typeof product>;

export const Products = defineTopic('products', {
  schema: product.nullable(),
  key: (it) => it.sku,
});
