import { describe, expect, it } from 'vitest';
import { jsonSchemaCompiler } from './json-schema.js';

const compile = await jsonSchemaCompiler();

describe.each([
  'http://json-schema.org/draft-04/schema#',
  'http://json-schema.org/draft-07/schema#',
  'https://json-schema.org/draft/2019-09/schema',
  'https://json-schema.org/draft/2020-12/schema',
])('JSON Schema %s', ($schema) => {
  const properties = {
    ids: { type: 'array', items: { $ref: 'id.json' } },
    code: { type: 'string' },
  };
  const schema = { $schema, properties, additionalProperties: false, 'connect.name': 'theirs' };
  const references = [{ name: 'id.json', text: '{"type":["integer","null"]}' }];
  const encode = compile(JSON.stringify(schema), references).encoder();

  it('writes the text of an int64 as a number, only where the schema wants one', () => {
    expect(String(encode('{"ids":["9007199254740993",9007199254740995],"code":"7"}'))).toBe(
      '{"ids":[9007199254740993,9007199254740995],"code":"7"}',
    );
  });

  it('names the field that does not fit', () => {
    expect(() => encode('{"ids":[1,"x"]}')).toThrow('ids.1: must be integer,null');
    expect(() => encode('{"other":1}')).toThrow('other: the schema has no such field');
  });
});
