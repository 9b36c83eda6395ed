import { someValue, stringifyByReplacer, stringifyExactly } from '../../util/exact-json.js';
import type { Fields } from '../../util/fields.js';

/** The most that one key or value may take as it is encoded, and as JSON. */
export const MAX_ENCODED_BYTES = 4_000_000;
const MAX_JSON_BYTES = 8_000_000;
/** The most fields or items that it may hold. A few bytes can claim any number of them. */
export const MAX_ITEMS = 1_000_000;

/** Turns the bytes that follow a schema's id into JSON text, and back. Both throw on a misfit. */
export interface Codec {
  decode(bytes: Buffer): string;
  /** `message` chooses among a Protobuf file's types, and throws if there is no such one. */
  encoder(message?: string): (json: string) => Buffer;
}

/** A schema's text, under the name by which others refer to it. */
export interface SchemaFile {
  name: string;
  text: string;
}

/** Makes a codec of a schema. Each of the `references` comes after those that it needs. */
export type Compiler = (text: string, references: SchemaFile[]) => Codec;

/** Counts what a value grows to while it is converted, so as to stop before memory is spent. */
export class JsonBudget {
  private left = MAX_JSON_BYTES;

  /** For a field of this name, or for an item. */
  spend(name?: string): void {
    if ((this.left -= name === undefined ? 1 : name.length + '"":,'.length) < 0) throw tooLarge();
  }

  stringify(value: unknown): string {
    const hasNegativeZero = someValue(value, (it) => Object.is(it, -0));
    const text = hasNegativeZero ? stringifyByReplacer(value) : stringifyExactly(value);
    if (Buffer.byteLength(text) > MAX_JSON_BYTES) throw tooLarge();
    return text;
  }
}

function tooLarge(): Error {
  return new Error(`as JSON it is larger than the limit of ${MAX_JSON_BYTES} bytes`);
}

/** An error for the field at `path`, which is empty for the value as a whole. */
export function misfit(path: string, problem: string): Error {
  return new Error(path ? `${path.replace(/^\./, '')}: ${problem}` : problem);
}

/** Keeps every key a key, even `__proto__`. */
export function mapValues(
  fields: Fields,
  convert: (value: unknown, key: string) => unknown,
): Fields {
  return Object.fromEntries(Object.entries(fields).map(([key, it]) => [key, convert(it, key)]));
}
