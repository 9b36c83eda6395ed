import { expect, test } from 'vitest';
import { z } from 'zod';
import { JsonCodec } from '../util/json-codec.js';
import { keepUnnamedFields } from './unnamed-fields.js';

function after(schema, stored, step) {
  const codec = new JsonCodec('state', schema);
  const text = JSON.stringify(stored);
  return JSON.parse(keepUnnamedFields(codec, text, codec.encode(step(codec.decode(text)))));
}

test('fields that the schema lacks stay, at any depth, and those that the step removes go', () => {
  const schema = z.object({
    note: z.string().optional(),
    order: z.object({ cents: z.int() }),
    lines: z.array(z.object({ sku: z.string() })),
  });
  const [a, b] = ['a', 'b'].map((sku) => ({ sku, colour: `${sku}'s` }));
  const stored = { note: 'x', coupon: 'NEW', order: { cents: 1, vat: 20 }, lines: [a, b] };

  const step = ({ lines }) => ({ order: { cents: 2 }, lines: [lines[1], { sku: 'c' }] });

  expect(after(schema, stored, step)).toEqual({
    coupon: 'NEW',
    order: { cents: 2, vat: 20 },
    lines: [b, { sku: 'c' }],
  });
});

test('a field does not follow the state into a member of a union that names it', () => {
  const schema = z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('open') }),
    z.object({ kind: z.literal('paid'), cents: z.int().optional() }),
  ]);
  expect(after(schema, { kind: 'open', cents: 5 }, () => ({ kind: 'paid' }))).toEqual({
    kind: 'paid',
  });
});
