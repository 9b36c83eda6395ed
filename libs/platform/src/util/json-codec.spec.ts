import { expect, test } from 'vitest';
import { z } from 'zod';
import { int64 } from '../topic/int64.js';
import { JsonCodec, MAX_PAYLOAD_BYTES } from './json-codec.js';

const isoDate = z.codec(z.iso.datetime(), z.date(), {
  decode: (text) => new Date(text),
  encode: (date) => date.toISOString(),
});
const codec = new JsonCodec('note', z.object({ text: z.string(), at: isoDate.optional() }));

test('a value comes back as it was, in text that Postgres can store', () => {
  const value = { text: 'NUL \0, half a pair \ud800, é', at: new Date(0) };
  const json = codec.encode(value);
  expect(json.isWellFormed() && !json.includes('\0')).toBe(true);
  expect(codec.decode(json)).toEqual(value);
});

test('errors name the subject and the field, both ways', () => {
  expect(() => codec.encode({ text: 1 } as never)).toThrow(/^Invalid note: text: .*string/);
  expect(() => codec.decode('{"text":"","at":"noon"}')).toThrow(/^Invalid note: at: /);
  expect(() => codec.decode('{')).toThrow(/^Invalid note: .*JSON/);
});

test('the size limit counts bytes', () => {
  const room = MAX_PAYLOAD_BYTES - '{"text":""}'.length;
  expect(codec.encode({ text: 'x'.repeat(room) })).toHaveLength(MAX_PAYLOAD_BYTES);
  expect(() => codec.encode({ text: `é${'x'.repeat(room - 1)}` })).toThrow('1000001 bytes');
});

test.for([z.date(), z.bigint(), z.set(z.string()), z.map(z.string(), z.string())])(
  'a schema that JSON cannot carry is refused when it is defined: %#',
  (field) => {
    expect(() => new JsonCodec('note', z.object({ deep: z.array(field) }))).toThrow('cannot carry');
  },
);

const codecOf = (field: z.ZodType) => new JsonCodec<any>('note', z.object({ it: field }));
const read = (field: z.ZodType, json: string) => codecOf(field).decode(`{"it": ${json}}`).it;
const write = (field: z.ZodType, it: unknown) => codecOf(field).encode({ it });
const roundTrip = (field: z.ZodType, it: unknown) => codecOf(field).decode(write(field, it)).it;

const LONG = '2.718281828459045235';

test.for([LONG, '0.10000000000000001', '19.90', '1E3', '0.0000001', '-0', '1e-999'])(
  'a field that reads %s as text gets it as it was written',
  (literal) => {
    const either = z.union([z.string(), z.number()]).transform(String);
    for (const field of [z.coerce.string(), either, z.preprocess(String, z.string())]) {
      expect(read(z.array(field), `[7, ${literal}]`)).toEqual(['7', literal]);
    }
  },
);

test('a long decimal stays exact through a renaming, or else the field is named', () => {
  const renamed = z.object({ a: z.coerce.string() }).transform(({ a }) => ({ b: a }));
  expect(read(renamed, `{"a":${LONG}}`)).toEqual({ b: LONG });
  const digits = z.coerce.string().transform((text) => BigInt(text.replace('.', '')));
  expect(read(digits, LONG)).toBe(2718281828459045235n);
  expect(read(z.number().transform(String).catch('?'), '0.10000000000000001')).toBe('0.1');
  expect(
    read(
      z.number().transform((it) => it > 2),
      LONG,
    ),
  ).toBe(true);
  expect(() => read(z.number().transform(String), LONG)).toThrow(`it: ${LONG} has more digits`);
  expect(() => read(int64, '5.0000000000000000001')).toThrow('it: 5.0000000000000000001');
  expect(() => read(z.unknown(), '[1e999]')).toThrow('it.0: 1e999');
});

test.for([LONG, '0.10000000000000001', '0.30000000000000004', '5.0', '1E3'])(
  'a number field reads %s as the nearest double, beside the same as text',
  (literal) => {
    const fields = { a: z.number(), b: z.coerce.string(), c: z.union([z.string(), z.number()]) };
    const json = `{"a":${literal},"b":"${Number(literal)}","c":${literal},"other":${literal}}`;
    expect(read(z.object(fields), json)).toEqual({ a: +literal, b: `${+literal}`, c: +literal });
  },
);

const order = z.object({ orderId: z.string() });
const refund = order.extend({ refundCents: z.int() });

test.for<[string, z.ZodType, object]>([
  ['a wider branch', z.union([order, refund]), { orderId: 'a', refundCents: 5 }],
  ['the narrower one', z.union([order, refund]), { orderId: 'a' }],
  [
    'two branches at once',
    z.union([order.extend({ at: isoDate }), refund]),
    { orderId: 'a', at: new Date(0), refundCents: 5 },
  ],
  [
    'a difference deep down',
    z.union([z.object({ all: z.array(order) }), z.object({ all: z.array(refund) })]).nullable(),
    { all: [{ orderId: 'a', refundCents: 5 }] },
  ],
  [
    'unions in a union, with a check',
    z.record(
      z.string(),
      z.lazy(() => order.or(z.null()).or(refund).refine(Boolean)),
    ),
    { first: { orderId: 'a', refundCents: 5 } },
  ],
])('a union keeps the fields of %s, both ways', ([, field, value]) => {
  expect(JSON.parse(write(field, value)).it).toEqual(JSON.parse(JSON.stringify(value)));
  expect(roundTrip(field, value)).toEqual(value);
});

test('a union refuses a field that it names and cannot keep, and drops the others', () => {
  const field = z.union([order, refund]);
  const wrong = { orderId: 'a', refundCents: 0.5 };
  expect(() => write(field, wrong)).toThrow('it.refundCents: ');
  expect(read(field, JSON.stringify(wrong))).toEqual({ orderId: 'a' });
  expect(roundTrip(field, { orderId: 'a', other: 1 })).toEqual({ orderId: 'a' });

  const [placed, refunded] = [{ type: z.literal('placed') }, { type: z.literal('refunded') }];
  const tagged = z.union([order.extend(placed), refund.extend(refunded)]);
  const message = { type: 'placed', orderId: 'a' };
  expect(roundTrip(tagged, { ...message, refundCents: 5 })).toEqual(message);
});

test('a recursive union is read in time, and its defaults stay fresh', () => {
  let count = 0;
  const tree = z.lazy(() =>
    z.union([
      z.object({ next: tree.optional() }),
      z.object({ next: tree.optional(), label: z.string() }),
    ]),
  );
  const deep = `${'{"label":"a","other":1,"next":'.repeat(60)}{}${'}'.repeat(60)}`;
  expect(JSON.stringify(read(tree, deep))).toHaveLength(deep.replaceAll('"other":1,', '').length);
  expect(() => read(tree, deep.replace('{}', '1'))).toThrow('Invalid note');
  const counted = z.array(z.union([z.object({ n: z.int().default(() => count++) }), order]));
  expect(new Set(read(counted, '[{},{}]').map(({ n }) => n)).size).toBe(2);
});

test.for<[string, unknown]>([
  ['a Date', new Date(0)],
  ['a Map', new Map([[1, 2]])],
  ['a Set', new Set([1])],
  ['a Buffer', Buffer.from('a')],
  ['a small bigint', 5n],
  ['NaN', NaN],
  ['Infinity', Infinity],
  ['undefined', undefined],
  ['a function', () => 1],
  ['an Error', new Error('lost')],
])('%s under z.unknown() would not come back, so it is refused by name', ([, value]) => {
  expect(() => write(z.unknown(), { list: [1, value] })).toThrow(/^Invalid note: it\.list\[1\]: /);
});

test('so is whatever else would be read as something else, or not at all', () => {
  expect(() => write(z.union([z.string(), isoDate]), new Date(0))).toThrow('it: a Date would');
  expect(() => write(z.union([z.string(), int64]), 5n)).toThrow('it: a bigint would');
  expect(() => write(z.array(z.int().optional()), [undefined])).toThrow('it[0]: ');
  expect(() => write(z.instanceof(URL), new URL('a:b'))).toThrow('it: ');
  expect(() => write(z.unknown(), undefined)).toThrow('it: ');
  expect(() => write(z.any(), { run: () => 1 })).toThrow('it.run: ');
  for (const field of [z.record(z.string(), z.int()), z.looseObject({})]) {
    expect(() => write(field, JSON.parse('{"__proto__":1}'))).toThrow('it.__proto__: ');
    expect(() => read(field, '{"__proto__":1}')).toThrow('it.__proto__: ');
  }
});

test('what does come back is let through', () => {
  const loose = { zero: -0, id: 2n ** 60n + 1n, none: undefined, ...JSON.parse('{"__proto__":1}') };
  expect(roundTrip(z.unknown(), loose)).toEqual(loose);
  const fields = z.object({ at: z.coerce.date(), n: z.coerce.bigint(), name: z.string().trim() });
  const value = { at: new Date(0), n: 5n, name: 'a' };
  expect(roundTrip(fields, { ...value, name: ' a', other: new Map() })).toEqual(value);
  class Order {
    orderId = 'a';
    note = -0;
    toJSON = () => 'another';
  }
  const noted = order.extend({ note: z.number() });
  expect(roundTrip(noted, new Order())).toEqual({ orderId: 'a', note: -0 });
});
