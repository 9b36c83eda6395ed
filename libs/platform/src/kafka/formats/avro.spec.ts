import avsc from 'avsc';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { avroCompiler } from './avro.js';

const compile = await avroCompiler();
const codecOf = (schema) => compile(JSON.stringify(schema), []);
const record = (fields, name = 'R') => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
});
const logical = (type, logicalType, more = {}) => ({ type, logicalType, ...more });
const money = logical('bytes', 'decimal', { precision: 6, scale: 2 });
const varint = (n: number) => avsc.Type.forSchema('long').toBuffer(n);

describe('Avro', () => {
  it.each([
    ['long', 'feffffffffffffffff01', '9223372036854775807'],
    ['long', 'ffffffffffffffffff01', '-9223372036854775808'],
    ['float', 'cdcccc3d', '0.1'],
    [['null', 'string'], '00', 'null'],
    [['long', 'string'], '020231', '"1"'],
    [['float', 'double'], '029a9999999999b93f', '0.1'],
    [['null', record({ a: 'int' }, 'A'), record({ b: 'int' }, 'B')], '0402', '{"b":1}'],
    [{ type: 'enum', name: 'E', symbols: ['A', 'B'] }, '02', '"B"'],
    [record({ b: 'bytes' }), '0400ff', '{"b":"AP8="}'],
    ['bytes', '00ff', '"AP8="'],
    [{ type: 'map', values: 'int' }, '02125f5f70726f746f5f5f0200', '{"__proto__":1}'],
    [record({ d: money }), '04fb1e', '{"d":"-12.50"}'],
    [{ ...money, type: 'fixed', name: 'F', size: 3 }, 'fffffb', '"-0.05"'],
    [logical('int', 'date'), '01', '"1969-12-31"'],
    [logical('int', 'time-millis'), '02', '"00:00:00.001"'],
    [logical('long', 'timestamp-micros'), '01', '"1969-12-31T23:59:59.999999Z"'],
    [logical('long', 'timestamp-nanos'), '02', '"1970-01-01T00:00:00.000000001Z"'],
    [logical('long', 'local-timestamp-millis'), '02', '"1970-01-01T00:00:00.001"'],
    [logical('long', 'timestamp-millis'), 'feffffffffffffffff01', '9223372036854775807'],
    [logical('int', 'unheard-of'), '02', '1'],
  ])('%j: %s is %s, both ways', (schema, hex, json) => {
    expect(codecOf(schema).decode(Buffer.from(hex, 'hex'))).toBe(json);
    expect(codecOf(schema).encoder()(json).toString('hex')).toBe(hex);
  });

  it('changes no long, whether it is given as a number or as text', () => {
    const codec = codecOf('long');
    const longs = fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n });
    const property = fc.property(longs, (n) => {
      for (const json of [`${n}`, `"${n}"`])
        expect(codec.decode(codec.encoder()(json))).toBe(`${n}`);
    });
    // The example prints as a double does, but is not the integer that this double holds.
    fc.assert(property, { seed: 1, examples: [[1152921504606847000n]] });
  });

  it('writes defaults and nulls for fields that are left out, and puts up with a wrong default', () => {
    const fields = [
      { name: 'n', type: 'long', default: 7 },
      { name: 'tags', type: { type: 'array', items: 'string' }, default: ['a'] },
      { name: 'note', type: ['string', 'null'] },
    ];
    const codec = codecOf({ type: 'record', name: 'R', fields });
    expect(codec.decode(codec.encoder()('{}'))).toBe('{"n":7,"tags":["a"],"note":null}');
    const sloppy = codecOf({
      type: 'record',
      name: 'R',
      fields: [{ ...fields[2], default: null }],
    });
    expect(sloppy.decode(sloppy.encoder()('{}'))).toBe('{"note":null}');
  });

  it.each([
    ['int', 2 ** 31, 'f: expected a 32-bit integer'],
    ['long', 1.5, 'f: expected a 64-bit integer'],
    ['long', '9223372036854775808', 'f: expected a 64-bit integer'],
    ['float', 2 ** 24 + 1, 'f: expected a number that a 32-bit float holds'],
    ['string', undefined, 'f: the schema requires it'],
    [money, '1.005', 'f: expected a decimal of at most 6 digits, 2 of them after the point'],
    [money, '12345.00', 'f: expected a decimal'],
    [logical('long', 'timestamp-millis'), '2026-03-01T08:00:00.0001Z', 'f: expected a time like'],
    [logical('int', 'date'), '2026-02-30', 'f: expected a time like 1970-01-01'],
    [['null', { type: 'enum', name: 'E', symbols: ['A'] }], 'B', 'f: expected one of A'],
    [{ type: 'array', items: record({}, 'I') }, [{ x: 1 }], 'f[0].x: I has no such field'],
    ['bytes', 'not base64!', 'as base64'],
  ])('refuses to write as %j the value %j', (type, f, message) => {
    expect(() => codecOf(record({ f: type })).encoder()(JSON.stringify({ f }))).toThrow(message);
  });

  it.each([
    ['nulls', { type: 'array', items: 'null' }, varint(5e6), 'it claims more than'],
    ['entries', { type: 'map', values: 'int' }, varint(5e6), 'it claims more than'],
    ['text', 'string', varint(2 ** 40), 'truncated'],
    ['a decimal', money, Buffer.alloc(100_000, 1), 'more than 1000 digits'],
    ['nesting', record({ next: ['null', 'R'] }), Buffer.alloc(500_000, 2), 'call stack'],
    [
      'field names',
      { type: 'array', items: record({ ['x'.repeat(200)]: 'int' }) },
      Buffer.concat([varint(1e5), Buffer.alloc(1e5 + 1)]),
      'larger than the limit',
    ],
  ])('refuses too much of %s', (_, schema, bytes, message) => {
    expect(() => codecOf(schema).decode(bytes)).toThrow(message);
  });

  it('reads a block that states its size', () => {
    const codec = codecOf({ type: 'array', items: 'int' });
    expect(codec.decode(Buffer.from('03040204020600', 'hex'))).toBe('[1,2,3]');
  });
});

test('text that is not Unicode is refused both ways, and zero keeps its sign', async () => {
  const codec = (await avroCompiler())('{"type":"map","values":"double"}', []);
  const json = '{"\ufffd":-0}';
  expect(codec.decode(codec.encoder()(json))).toBe(json);
  expect(() => codec.encoder()('{"\\ud800":1}')).toThrow('Unicode');
  expect(() => codec.decode(Buffer.from([2, 2, 0xe9, ...Buffer.alloc(9)]))).toThrow('not UTF-8');
});
