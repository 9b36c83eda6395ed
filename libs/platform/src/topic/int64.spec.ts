import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { parseExactly } from '../util/exact-json.js';
import { defineTopic } from './define-topic.js';
import { int64 } from './int64.js';

const codecOf = (shape) => defineTopic('ids', { schema: z.object(shape), key: () => 'k' }).codec;
const read = (field, literal: string) => codecOf({ id: field }).decode(`{"id": ${literal}}`).id;

// Neighbours that round to one double, and those that a double holds or merely prints as.
const neighbours = fc
  .bigInt({ min: -(2n ** 63n) + 2000n, max: 2n ** 63n - 2000n })
  .map((id) => [id, id + 1n, BigInt(Number(id)), BigInt(String(Number(id)))]);

test.for([
  ['int64', int64, BigInt],
  ['z.coerce.bigint()', z.coerce.bigint(), BigInt],
  ['z.coerce.string()', z.coerce.string(), String],
] as const)('%s reads and writes every 64-bit integer exactly', ([, field, expected]) => {
  const codec = codecOf({ ids: z.array(field), mass: z.number() });
  const holds = (ids: bigint[]) => {
    const value = codec.decode(`{"ids":[${ids.join()}],"mass":5.9722e24,"other":${ids[1]}}`);
    expect(value).toEqual({ ids: ids.map((id) => expected(id)), mass: 5.9722e24 });
    expect(codec.decode(codec.encode(value))).toEqual(value);
  };
  fc.assert(fc.property(neighbours, holds), { seed: 1, numRuns: 300 });
  holds([-(2n ** 63n), 2n ** 63n - 1n, 2n ** 53n, 2n ** 53n + 1n, 7n]);
});

test.for(['9007199254740993', '9007199254740993.0', '9.007199254740993E15', '"9007199254740993"'])(
  'int64 reads %s',
  (literal) => expect(read(int64, literal)).toBe(9007199254740993n),
);

test('int64 is written as text, and z.coerce.bigint() as a number', () => {
  const id = 9007199254740993n;
  expect(codecOf({ a: int64, b: z.coerce.bigint() }).encode({ a: id, b: id })).toBe(
    '{"a":"9007199254740993","b":9007199254740993}',
  );
});

test.for(['9223372036854775808', '1.5', '"1e3"', '""', 'true', 'null', '1e999'])(
  'int64 refuses %s',
  (literal) => expect(() => read(int64, literal)).toThrow('"ids": id: '),
);

test.for([z.number(), z.int(), z.coerce.number(), z.union([z.string(), z.number()])])(
  'a field that would round the integer is named: %#',
  (field) => {
    for (const literal of ['9007199254740993', '-9223372036854775808']) {
      expect(() => read(field, literal)).toThrow(`id: ${literal} is beyond 2^53`);
    }
  },
);

test.for(['1e21', '10000000000000000', '6.0221407599999999e+23', '9007199254740993.5'])(
  'the double %s stays a number',
  (literal) => {
    for (const field of [z.number(), z.unknown()]) expect(read(field, literal)).toBe(+literal);
  },
);

test('with no schema the integer is a bigint, wherever it lies, and text is left alone', () => {
  const text = String.raw`{"a\"1":"9007199254740993 \\","__proto__":[1,-9007199254740993]}`;
  expect(Object.entries(parseExactly(text))).toEqual([
    ['a"1', '9007199254740993 \\'],
    ['__proto__', [1, -9007199254740993n]],
  ]);
  const deep = `${'['.repeat(50_000)}9007199254740993${']'.repeat(50_000)}`;
  expect(codecOf({ id: int64 }).decode(`{"id":1,"deep":${deep}}`)).toEqual({ id: 1n });
  expect(() => parseExactly(deep)).not.toThrow();
});

test('with no schema, a repeated key has its last value, and an integer may have any spelling', () => {
  expect(parseExactly('{"id":1,"id":9007199254740993.0,"double":10000000000000000}')).toEqual({
    id: 9007199254740993n,
    double: 1e16,
  });
});
