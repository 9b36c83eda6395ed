import { describe, expect, it } from 'vitest';
import { protobufCompiler } from './protobuf.js';

const compile = await protobufCompiler();
const codecOf = (fields: string, syntax = 'proto3') =>
  compile(`syntax = "${syntax}"; package p; message M { ${fields} }`, []);
const ENUM = 'enum E { A = 0; B = 1; }';
const PRINTED_MAP = `repeated FEntry f = 1;
  message FEntry { option map_entry = true; string key = 1; int32 value = 2; }`;

describe('Protobuf', () => {
  it.each([
    ['int64 f = 1;', '08ffffffffffffffff7f', '{"f":9223372036854775807}'],
    ['uint64 f = 1;', '08ffffffffffffffffff01', '{"f":18446744073709551615}'],
    ['sfixed64 f = 1;', '091800000000000010', '{"f":1152921504606847000}'],
    ['float f = 1;', '0dcdcccc3d', '{"f":0.1}'],
    ['repeated sint64 f = 1;', '0a0301d804', '{"f":[-1,300]}'],
    ['bytes f = 1;', '0a0200ff', '{"f":"AP8="}'],
    [`${ENUM} E f = 1;`, '0801', '{"f":"B"}'],
    [`${ENUM} E f = 1;`, '0805', '{"f":5}'],
    [
      `${ENUM} E e = 1; int64 my_n = 2; string s = 3; repeated M l = 4; bytes b = 5;`,
      '',
      '{"e":"A","my_n":0,"s":"","l":[],"b":""}',
    ],
    ['optional int32 n = 1; M m = 2; oneof o { string a = 3; string b = 4; }', '2200', '{"b":""}'],
    ['map<sint64, bool> f = 1;', '0a0408011001', '{"f":{"-1":true}}'],
    [PRINTED_MAP, '0a050a01611001', '{"f":{"a":1}}'],
    ['google.protobuf.Timestamp f = 1;', '0a0408011001', '{"f":"1970-01-01T00:00:01.000000001Z"}'],
    ['google.protobuf.Int64Value f = 1;', '0a09088180808080808010', '{"f":9007199254740993}'],
    ['google.protobuf.Value f = 1;', '0a022001', '{"f":true}'],
    [
      'google.protobuf.Any f = 1;',
      '0a080a03612f62120101',
      '{"f":{"type_url":"a/b","value":"AQ=="}}',
    ],
    ['confluent.type.Decimal f = 1;', '0a080a02fb1e10041802', '{"f":"-12.50"}'],
    ['google.type.Money f = 1;', '0a021001', '{"f":{"currency_code":"","units":1,"nanos":0}}'],
  ])('%s %s is %s, both ways', (fields, hex, json) => {
    expect(codecOf(fields).decode(Buffer.from(`00${hex}`, 'hex'))).toBe(json);
    expect(codecOf(fields).encoder()(json).toString('hex')).toBe(`00${hex}`);
  });

  it('finds a message type by its indexes, among which enums do not count', () => {
    const text = `syntax = "proto3"; package p; ${ENUM} message First {}
      message Second { enum X { Y = 0; } message A {} message Inner { int32 n = 1; } }`;
    const codec = compile(text, []);
    const bytes = codec.encoder('p.Second.Inner')('{"n":1}');
    expect(bytes.toString('hex')).toBe('0402020801');
    expect(codec.decode(bytes)).toBe('{"n":1}');
    expect(() => codec.decode(Buffer.from('0208', 'hex'))).toThrow('no message type at [4]');
    expect(() => codec.encoder('Third')).toThrow('only: p.First, p.Second');
  });

  it('publishes with the outermost of the types that a name fits', () => {
    const text = `syntax = "proto3"; message Order { message Customer { int32 n = 1; } }
      message Customer { int32 n = 1; }`;
    const indexesOf = (name: string) => compile(text, []).encoder(name)('{}').toString('hex');
    expect([indexesOf('Customer'), indexesOf('Order.Customer')]).toEqual(['0202', '040000']);
  });

  it("keeps to proto2's defaults and required fields", () => {
    const codec = codecOf(
      'required int32 a = 1; optional int32 b = 2 [default = 7]; optional int32 c = 3;',
      'proto2',
    );
    expect(codec.decode(codec.encoder()('{"a":0}'))).toBe('{"a":0,"b":7}');
    expect(() => codec.encoder()('{}')).toThrow('a: the schema requires it');
  });

  it.each([
    ['int32 f = 1;', '{"g":1}', 'g: p.M has no such field'],
    ['int32 f = 1;', '{"f":2147483648}', 'M.f: out of range'],
    ['double f = 1;', '{"f":9007199254740993}', 'f: double cannot hold 9007199254740993'],
    ['float f = 1;', '{"f":16777217}', 'f: float cannot hold'],
    [`${ENUM} E f = 1;`, '{"f":"C"}', 'M.f: unknown enum value'],
  ])('refuses to write as %s the value %s', (fields, json, message) => {
    expect(() => codecOf(fields).encoder()(json)).toThrow(message);
  });

  const empties = (count: number) => `00${'0a00'.repeat(count)}`;
  it.each([
    ['indexes', '', 'feffffff07', 'message indexes'],
    ['text', 'string f = 1;', '000affffffff07', 'out of range'],
    ['a decimal', 'confluent.type.Decimal f = 1;', '000a0618ffffffff07', 'more than 1000 digits'],
    ['fields', 'repeated string f = 1;', empties(1_000_001), 'more than 1000000 items'],
    [
      'packed numbers',
      'repeated int64 f = 1;',
      `000ac1843d${'01'.repeat(1_000_001)}`,
      'more than 1000000 items',
    ],
    // The last byte is damaged, so the error shows that it stopped before it got there.
    [
      'lists',
      `repeated M f = 1; repeated M ${'x'.repeat(200)} = 2;`,
      `${empties(100_000)}0a`,
      'larger than the limit',
    ],
    [
      'defaults',
      `repeated M f = 1; int32 ${'x'.repeat(200)} = 2;`,
      empties(100_000),
      'larger than the limit',
    ],
  ])('refuses too much of %s', (_, fields, hex, message) => {
    expect(() => codecOf(fields).decode(Buffer.from(hex, 'hex'))).toThrow(message);
  });
});

test.for([
  ['{"count":null}', 'count: it is not optional'],
  ['{"mass":"9007199254740993"}', 'mass: double cannot hold'],
  ['{"rest":{"id":9007199254740993}}', 'rest: Struct cannot hold'],
])('%s would be read as another value, so it is refused', async ([json, message]) => {
  const codec = (await protobufCompiler())(
    `syntax = "proto3"; import "google/protobuf/struct.proto";
    message Lossy { int32 count = 1; double mass = 2; google.protobuf.Struct rest = 3; }`,
    [],
  );
  expect(() => codec.encoder()(json!)).toThrow(message);
});
