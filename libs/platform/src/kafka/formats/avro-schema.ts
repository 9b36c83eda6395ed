import type Avsc from 'avsc';
import { parseExactly } from '../../util/exact-json.js';
import { isFields, type Fields } from '../../util/fields.js';
import { MAX_ITEMS } from './codec.js';

/** Items of no width, such as nulls, are legal. So a value may hold a few more than it has bytes. */
const SPARE_ITEMS = 1000;

/** avsc's cursor over the bytes of one value. */
interface Tap {
  buf: Buffer;
  itemsRead?: number;
  isValid(): boolean;
  readLong(): number;
  skipLong(): void;
  readString(): string;
}

interface Readable {
  _read(tap: Tap): unknown;
}

/** What a schema says of a logical type. */
export interface Logical {
  logicalType?: string;
  precision?: number;
  scale?: number;
}

/** avsc drops the logical types that it does not know, which is all of them. */
export const logicalTypes = new WeakMap<Avsc.Type, Logical>();

/**
 * Parses schemas, each of which may use the names of those before it, and returns the last. Longs
 * are bigints, and a union's value is wrapped in an object that names its branch.
 */
export function parseAvro(avsc: typeof Avsc, texts: string[]): Avsc.Type {
  const parse = (keepDefaults: boolean): Avsc.Type => {
    const shared = { registry: {}, wrapUnions: true, typeHook: typeHook(avsc, keepDefaults) };
    const types = texts.map((it) =>
      avsc.Type.forSchema(parseExactly(it) as Avsc.Schema, { ...shared }),
    );
    return types.at(-1) as Avsc.Type;
  };
  try {
    return parse(true);
  } catch {
    // Registries hold many schemas with a default of the wrong type, which Java long let pass.
    return parse(false);
  }
}

function typeHook(avsc: typeof Avsc, keepDefaults: boolean): Avsc.ForSchemaOptions['typeHook'] {
  // avsc believes any count: five bytes make it fill an array with a billion items.
  class BoundedArray extends avsc.types.ArrayType {
    _read(tap: Tap): unknown[] {
      return readBlocks(tap, () => (this.itemsType as unknown as Readable)._read(tap));
    }
  }
  class BoundedMap extends avsc.types.MapType {
    _read(tap: Tap): Fields {
      const values = this.valuesType as Readable;
      return Object.fromEntries(
        readBlocks(tap, () => [tap.readString(), values._read(tap)] as const),
      );
    }
  }

  const seen = new Set<unknown>();
  return (schema, options) => {
    const given: unknown = schema;
    if (!isFields(given) || seen.has(given)) return undefined;
    seen.add(given);
    if (given.type === 'array') return new BoundedArray(schema, options);
    if (given.type === 'map') return new BoundedMap(schema, options);
    if (!keepDefaults && Array.isArray(given.fields)) {
      for (const field of given.fields as Fields[]) delete field.default;
    }
    const type = given.type === 'long' ? exactLong(avsc) : avsc.Type.forSchema(schema, options);
    if (given.logicalType) logicalTypes.set(type, given);
    return type;
  };
}

function readBlocks<Item>(tap: Tap, readItem: () => Item): Item[] {
  const items: Item[] = [];
  const limit = Math.min(MAX_ITEMS, tap.buf.length + SPARE_ITEMS);
  for (let count = tap.readLong(); count !== 0; count = tap.readLong()) {
    // A negative count is followed by the block's size in bytes.
    if (count < 0) tap.skipLong();
    tap.itemsRead = (tap.itemsRead ?? 0) + Math.abs(count);
    if (!(tap.itemsRead <= limit)) throw new Error(`it claims more than ${limit} items`);
    for (let left = Math.abs(count); left > 0 && tap.isValid(); left--) items.push(readItem());
  }
  return items;
}

function exactLong(avsc: typeof Avsc): Avsc.Type {
  return avsc.types.LongType.__with({
    fromBuffer: (bytes: Buffer) => bytes.readBigInt64LE(),
    toBuffer: (value: bigint) => {
      const bytes = Buffer.alloc(8);
      bytes.writeBigInt64LE(value);
      return bytes;
    },
    fromJSON: (value: number | bigint) => BigInt(String(value)),
    toJSON: String,
    isValid: (value: unknown) => typeof value === 'bigint',
    compare: (a: bigint, b: bigint) => Math.sign(Number(a - b)),
  });
}
