import type { Encoding } from '../../topic/encoding.js';
import { describeError } from '../../util/errors.js';
import { MAX_ENCODED_BYTES } from './codec.js';
import { readFrame, type Frame } from './frame.js';
import {
  FORMATS,
  MissingLibrary,
  SchemaError,
  type CompiledSchema,
  type RegistryFormat,
  type Schemas,
} from './schemas.js';

const REQUESTS_AT_ONCE = 16;

const utf8 = new TextDecoder('utf-8', { fatal: true });

export interface KeyAndValue {
  key: Buffer | null;
  value: Buffer | null;
}

/** Turns the keys and values of some messages into text. */
export interface Reader {
  /** JSON. It throws if the bytes cannot be decoded. */
  value(bytes: Buffer): string;
  /** Undefined for a key that is to be taken as it is. */
  key(bytes: Buffer): string | undefined;
}

/** No JSON begins with a zero byte, so what a JSON Schema serializer puts before it is plain to see. */
export const JSON_READER: Reader = {
  value: (bytes) => utf8.decode(readFrame(bytes)?.data ?? bytes),
  key: () => undefined,
};

/** Fetches the schemas that `messages` name. It fails only if the registry does. */
export async function registryReader(
  schemas: Schemas,
  format: RegistryFormat,
  keys: Encoding['keys'],
  messages: KeyAndValue[],
): Promise<Reader> {
  const framed = messages.flatMap(({ key, value }) => [
    keys === 'plain' ? null : key,
    format === 'json-schema' ? null : value,
  ]);
  const found = await fetchAll(schemas, new Set(framed.flatMap((it) => readFrame(it)?.id ?? [])));
  // Taken as it is, such a key would be another group than once the library is there.
  for (const { key } of keys === 'plain' ? [] : messages) {
    const schema = found.get(readFrame(key)?.id ?? NaN);
    if (schema instanceof MissingLibrary) throw new Error(schema.message, { cause: schema.cause });
  }

  const decode = ({ id, data }: Frame, schemaType?: string): string => {
    const schema = found.get(id) as CompiledSchema | SchemaError;
    if (schema instanceof SchemaError) throw schema;
    if (schemaType && schema.schemaType !== schemaType)
      throw new Error(`schema ${id} is ${schema.schemaType}`);
    if (data.length > MAX_ENCODED_BYTES)
      throw new Error(`it is larger than the limit of ${MAX_ENCODED_BYTES} bytes`);
    try {
      return schema.decode(data);
    } catch (error) {
      throw new Error(`by schema ${id}, ${describeError(error)}`);
    }
  };

  return {
    value: (bytes) => {
      if (format === 'json-schema') return JSON_READER.value(bytes);
      try {
        const frame = readFrame(bytes);
        if (!frame) throw new Error("it does not begin with a zero byte and a schema's id");
        return decode(frame, FORMATS[format].schemaType);
      } catch (error) {
        throw new Error(`Cannot decode the value as ${format}: ${describeError(error)}`);
      }
    },
    key: (bytes) => {
      const frame = keys === 'plain' ? undefined : readFrame(bytes);
      try {
        const json = frame && decode(frame);
        return json?.startsWith('"') ? (JSON.parse(json) as string) : json;
      } catch {
        // A binary key may begin with a zero by chance, as a Java long does.
        return undefined;
      }
    },
  };
}

async function fetchAll(
  schemas: Schemas,
  ids: Set<number>,
): Promise<Map<number, CompiledSchema | SchemaError>> {
  const found = new Map<number, CompiledSchema | SchemaError>();
  const waiting = [...ids].reverse();
  const fetchInTurn = async (): Promise<void> => {
    for (let id; (id = waiting.pop()) !== undefined;) {
      const schema = await schemas.byId(id).catch((error: unknown) => {
        if (error instanceof SchemaError) return error;
        waiting.length = 0;
        throw error;
      });
      found.set(id, schema);
    }
  };
  await Promise.all(Array.from({ length: Math.min(ids.size, REQUESTS_AT_ONCE) }, fetchInTurn));
  return found;
}
