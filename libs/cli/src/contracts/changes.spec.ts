import { int64, isoDate } from '@app/platform/topic';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import type { Catalog } from './catalog.js';
import { findChanges } from './changes.js';
import { keyFields } from './key-fields.js';
import { compareSchemas } from './schema-changes.js';
import { wireSchema } from './wire-schema.js';

const [text, int] = [z.string(), z.int()];
const of = (x?: z.ZodType) => z.object({ id: text, ...(x && { x }) });
const variant = (type: string, shape = {}) => z.object({ type: z.literal(type), ...shape });
const events = (...variants) => z.discriminatedUnion('type', variants as never);
const [placed, paid] = [variant('placed', { at: isoDate }), variant('paid', { cents: int })];
const tree = (name: z.ZodType) => {
  const node = z.object({
    name,
    get children() {
      return z.array(node);
    },
  });
  return node;
};
const compare = (before, after) => compareSchemas(wireSchema(before), wireSchema(after));

describe('a schema', () => {
  // prettier-ignore
  const breaking = [
    ['gains a required field', of(), of(text), '"x": the new schema refuses its absence'],
    ['gains a nullable field', of(), of(text.nullable()), '"x": the new schema refuses its absence'],
    ['loses a required field', of(text), of(), '"x": the old schema refuses its absence'],
    ['loses a default', of(text.default('a')), of(text), '"x": the new schema refuses its absence'],
    ['changes a type', of(text.optional()), of(int.optional()), '"x": the new schema refuses text'],
    ['drops null', of(text.nullable()), of(text), '"x": the new schema refuses null'],
    ['drops tombstones', of().nullable(), of(), 'the value: the new schema refuses null'],
    ['drops an enum value', of(z.enum(['a', 'b'])), of(z.enum(['a'])), 'refuses "b"'],
    ['turns text into an enum', of(text), of(z.enum(['a', 'b'])), 'text other than "a", "b"'],
    ['drops fractions', of(z.number()), of(int), 'refuses a fraction'],
    ['lowers a length', of(text.max(9)), of(text.max(5)), 'more than 5 characters'],
    ['raises a minimum', of(int.min(0)), of(int.positive()), 'a number below 1'],
    ['opens a bound', of(z.number().max(1)), of(z.number().lt(1)), 'the number 1'],
    ['needs more items', of(z.array(int)), of(z.array(int).min(2)), 'fewer than 2 items'],
    ['needs a multiple', of(int), of(int.multipleOf(5)), 'no multiple of 5'],
    ['gains a pattern', of(text.regex(/a/)), of(text.regex(/a/).regex(/b/)), 'does not match /b/'],
    ['turns text into a time', of(text), of(isoDate), 'not in the format date-time'],
    ['turns a number into an int64', of(int), of(int64), '"x": the old schema refuses text'],
    ['turns an int64 into a number', of(int64), of(int), '"x": the new schema refuses text'],
    ['changes within a list', of(z.array(of(text))), of(z.array(of(int))), '"x[].x"'],
    ['changes within a tuple', of(z.tuple([int, int])), of(z.tuple([int, text])), '"x[1]"'],
    ['changes within a record', of(z.record(text, int)), of(z.record(text, text)), '"x.*"'],
    ['changes within a variant', events(placed, paid), events(placed, variant('paid')), '"cents"'],
    ['drops a variant', events(placed, paid), events(placed), '"type": the new schema refuses "paid"'],
    ['changes within an intersection', of().and(of(text)), of().and(of(int)), '"x"'],
    ['changes within itself', of(tree(text)), of(tree(int)), '"x.name"'],
    ['becomes strict', of(), of().strict(), 'fields that it does not name'],
    ['is strict and gains a default', of().strict(), of(text.default('a')).strict(), '"x": the old'],
    ['gains a field named as a method', of(), of().extend({ toString: text }), '"toString"'],
  ] as const;

  test.each(breaking)('that %s is incompatible', (_, before, after, words) => {
    const found = compare(before, after).filter((it) => it.breaking);
    expect(found.map((it) => it.text)).toEqual([expect.stringContaining(words)]);
  });

  test.each(breaking)('that is unchanged is compatible (as when it %s)', (_, before, after) => {
    expect([...compare(before, before), ...compare(after, after)]).toEqual([]);
  });

  test.each([
    ['makes a field optional', of(text), of(text.optional()), 'its absence'],
    ['gains an enum value', of(z.enum(['a'])), of(z.enum(['a', 'b'])), '"b"'],
    ['allows null', of(int64), of(int64.nullable()), 'null'],
    ['allows fractions', of(int), of(z.number()), 'a fraction'],
    ['raises a length', of(text.max(5)), of(text.max(9)), 'more than 5 characters'],
    ['gains a variant', events(placed), events(placed, paid), '"paid"'],
    ['gains an untagged variant', of(), z.union([of(), z.object({ n: int })]), 'its absence'],
  ])('that %s needs its readers released first', (_, before, after, words) => {
    expect(compare(before, after)).toEqual([
      { breaking: false, text: expect.stringContaining(`the old schema refuses ${words}`) },
    ]);
  });

  test.each([
    ['gains an optional field', of(), of(isoDate.optional())],
    ['gains a default', of(), of(text.default('EUR'))],
    ['is loose and gains a default', of().loose(), of(text.default('EUR')).loose()],
    ['loses an optional field', of(text.optional()), of()],
    ['gains a description', of(int64), of(int64.describe('An id'))],
    ['gains a name', of(of()), of(of().meta({ id: 'shared/Thing' }))],
    ['respells an enum', of(z.enum(['a', 'b'])), of(z.literal('b').or(z.literal('a')))],
    ['reorders its variants', events(placed, paid), events(paid, placed)],
    ['has a fallback', of(z.enum(['a']).catch('a')), of(z.enum(['a', 'b']).catch('a'))],
  ])('that %s is compatible in any order', (_, before, after) => {
    expect(compare(before, after)).toEqual([]);
  });
});

describe('a workspace', () => {
  const schema = wireSchema(of());
  const topic = { name: 'orders', usedBy: 'shop', partitions: 6, format: 'json', schema };
  const job = { service: 'shop', type: 'remind', formerNames: [], recurring: false, schema };
  const services = [{ name: 'shop', port: 4001, declared: { name: 'shop', id: 'shop' } }];
  const empty = { services, topics: [], jobs: [], processes: [], publishers: [], consumers: [] };
  const found = (before: Partial<Catalog>, after: Partial<Catalog>) =>
    findChanges({ ...empty, ...before }, { ...empty, ...after });
  const changes = (before, after) => found(before, after).map((it) => it.text);

  test.each([
    [[], 'it is gone'],
    [[{ ...topic, partitions: 12 }], 'its partition count has changed from 6 to 12'],
    [[{ ...topic, partitions: undefined }], 'its partition count has changed from 6 to 100'],
    [[{ ...topic, format: 'avro' }], 'its format has changed from json to avro'],
    [[{ ...topic, keyFields: ['x'] }], 'its key has changed from id to x'],
  ])('must keep a topic as it is (%#)', (topics, words) => {
    expect(changes({ topics: [{ ...topic, keyFields: ['id'] }] }, { topics })).toEqual([
      expect.stringContaining(`Topic "orders": ${words}`),
    ]);
  });

  test('may not change what its keys are, and is warned when it first says so', () => {
    const [plain, long] = ['plain', 'long'].map((keys) => ({ topics: [{ ...topic, keys }] }));
    expect(found(plain, long)).toMatchObject([
      {
        breaking: true,
        text: expect.stringContaining('key format has changed from plain to long'),
      },
    ]);
    expect(found({ topics: [topic] }, long)).toMatchObject([
      { breaking: false, text: expect.stringContaining('was not stated, and is long') },
    ]);
  });

  test("compares each service's own view of a topic", () => {
    const topics = [topic, { ...topic, usedBy: 'billing', schema: wireSchema(of(text)) }];
    expect(changes({ topics }, { topics: topics.toReversed() })).toEqual([]);
  });

  test('may rename a job that lists its former name, and is still held to its schema', () => {
    const renamed = { ...job, type: 'nudge', formerNames: ['remind'] };
    const after = (more) => changes({ jobs: [job] }, { jobs: [{ ...renamed, ...more }] });
    expect(after({})).toEqual([]);
    expect(after({ formerNames: [] })).toEqual([expect.stringContaining('no handler any more')]);
    expect(after({ schema: wireSchema(of(int)) })).toEqual([expect.stringContaining('field "x"')]);
  });

  test('may drop an external topic or a recurring job', () => {
    expect(changes({ topics: [{ ...topic, external: true }] }, {})).toEqual([]);
    expect(changes({ jobs: [{ ...job, recurring: true }] }, {})).toEqual([]);
  });
});

test('the fields of a key are found however it is written', () => {
  expect(keyFields(({ id }: any) => String(id))).toEqual(['id']);
  expect(keyFields((it: any) => it.id.trim().toLowerCase())).toEqual(['id']);
  expect(keyFields((it: any) => `${it.shop.id}/${it.n}`)).toEqual(['shop.id', 'n']);
  expect(keyFields((it: any) => Buffer.from(it.id).toString('hex'))).toBeUndefined();
});
