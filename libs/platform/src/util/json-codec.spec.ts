import { expect, test } from 'vitest';
import { z } from 'zod';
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
