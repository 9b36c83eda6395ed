import type { ErrorObject } from 'ajv';
import { isUtf8 } from 'node:buffer';
import { parseExactly, stringifyExactly } from '../../util/exact-json.js';
import type { Fields } from '../../util/fields.js';
import { misfit, type Compiler } from './codec.js';

/** The text of JSON that follows a schema's id. The contract checks it, so no schema is needed. */
function decodeJson(bytes: Buffer): string {
  if (!isUtf8(bytes)) throw new Error('it is not UTF-8 text');
  return bytes.toString();
}

/** Loads Ajv. */
export async function jsonSchemaCompiler(): Promise<Compiler> {
  const [{ Ajv }, { Ajv2019 }, { Ajv2020 }] = await Promise.all([
    import('ajv'),
    import('ajv/dist/2019.js'),
    import('ajv/dist/2020.js'),
  ]);
  return (text, references) => ({
    decode: decodeJson,
    encoder: () => {
      const schema = JSON.parse(text) as Fields;
      const draft = /20(19|20)/.exec(String(schema.$schema))?.[0];
      const Validator = draft === '2020' ? Ajv2020 : draft ? Ajv2019 : Ajv;
      // The registry has judged the schema, and its owners may use keywords of their own.
      const ajv = new Validator({
        strict: false,
        validateSchema: false,
        validateFormats: false,
        allErrors: true,
      });
      ajv.removeKeyword('id');
      for (const it of references) ajv.addSchema(JSON.parse(it.text) as Fields, it.name);
      const validate = ajv.compile(schema);
      const errorsOf = (json: string): ErrorObject[] =>
        validate(JSON.parse(json)) ? [] : (validate.errors ?? []);
      return (json) => {
        const errors = errorsOf(json);
        if (errors.length === 0) return Buffer.from(json);
        const withIntegers = unquoteIntegers(json, errors);
        const [error] = errorsOf(withIntegers);
        if (error) throw describe(error);
        return Buffer.from(withIntegers);
      };
    },
  });
}

/** `int64` is written as text, which becomes a number where the schema wants one. */
function unquoteIntegers(json: string, errors: ErrorObject[]): string {
  const document: Fields = { '': parseExactly(json) };
  for (const { keyword, params, instancePath } of errors) {
    if (keyword !== 'type' || !/integer|number/.test(String(params.type))) continue;
    const keys = keysOf(instancePath);
    const last = keys.pop() as string;
    const parent = keys.reduce((fields, key) => fields[key] as Fields, document);
    const value = parent[last];
    if (typeof value === 'string' && /^(0|-?[1-9]\d{0,18})$/.test(value))
      parent[last] = BigInt(value);
  }
  return stringifyExactly(document['']);
}

function describe({ instancePath, message, params }: ErrorObject): Error {
  const extra = typeof params.additionalProperty === 'string' ? [params.additionalProperty] : [];
  return misfit(
    [...keysOf(instancePath), ...extra].join('.'),
    extra.length > 0 ? 'the schema has no such field' : String(message),
  );
}

/** Of a JSON Pointer. The first is empty. */
function keysOf(pointer: string): string[] {
  return pointer.split('/').map((it) => it.replaceAll('~1', '/').replaceAll('~0', '~'));
}
