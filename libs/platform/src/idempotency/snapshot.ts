import { isDeepStrictEqual, types } from 'node:util';
import type { DataSource } from 'typeorm';
import type { MutationInfo, OutputType } from './mutation.js';

/*
 * A resolver's result is no JSON: it has dates, bigints and cycles, and its classes decide a union's
 * type and bring the getters and methods that fields resolve by. This writes it as JSON that another
 * instance can read back. Objects are numbered in the order of their first mention.
 */
export type Packed =
  | null
  | string
  | number
  | boolean
  | ['undefined']
  | ['bigint' | 'number' | 'bytes', string]
  | ['date' | 'seen', number]
  | ['scalar', string, Packed]
  | ['list' | 'set' | 'map', Packed[]]
  | ['object', string | null, [string, Packed][]];

interface TypeStorage {
  getObjectTypesMetadata(): { name: string; target: { prototype: object } }[];
}

/** The entities and GraphQL types, under names that all instances share, however they were bundled. */
export class Classes {
  readonly names = new Map<object, string>();
  readonly prototypes = new Map<string, object>();

  constructor({ entityMetadatas }: DataSource) {
    for (const { target, tablePath, discriminatorValue = '' } of entityMetadatas) {
      if (typeof target !== 'function') continue;
      this.add(`${tablePath}:${discriminatorValue}`, target.prototype as object);
    }
    // Where @nestjs/graphql keeps them, if the app has it.
    const storage = Reflect.get(globalThis, 'GqlTypeMetadataStorage') as TypeStorage | undefined;
    for (const { name, target } of storage?.getObjectTypesMetadata() ?? []) {
      if (!this.names.has(target.prototype)) this.add(name, target.prototype);
    }
  }

  /** Several services in one test may each have a type of the same name. */
  private add(wanted: string, prototype: object): void {
    let name = wanted;
    while (this.prototypes.has(name)) name += "'";
    this.names.set(prototype, name);
    this.prototypes.set(name, prototype);
  }
}

/** Throws if a repeat could not be given the same. */
export function pack(root: unknown, info: MutationInfo, { names }: Classes): Promise<Packed> {
  const seen = new Map<object, number>();

  async function packValue(given: unknown, declared?: OutputType): Promise<Packed> {
    const value = types.isPromise(given) ? await given : given;
    if (typeof value === 'bigint') return ['bigint', String(value)];
    if (typeof value === 'number' && !Number.isFinite(value)) return ['number', String(value)];
    if (value === null || /^(string|number|boolean)$/.test(typeof value)) return value as Packed;
    if (typeof value !== 'object') return ['undefined'];
    if (types.isDate(value)) return ['date', value.getTime()];
    if (types.isUint8Array(value)) return ['bytes', Buffer.from(value).toString('base64')];
    if (declared && value instanceof Error) throw new Error('a part of it is an error');
    let type = declared;
    while (type?.ofType) type = type.ofType;
    const isList = Array.isArray(value) || types.isSet(value);
    if (type?.serialize && !isList) {
      const wire = isPlain(value) ? value : type.serialize(value);
      if (wire === value) return packValue(asSent(value));
      // Such as a Decimal, which only its scalar can make again.
      if (!isDeepStrictEqual(type.serialize(type.parseValue?.(wire)), wire)) {
        throw new Error(`the scalar ${type.name} does not parse what it serializes`);
      }
      return ['scalar', type.name as string, await packValue(asSent(wire))];
    }
    if (seen.has(value)) return ['seen', seen.get(value) as number];
    seen.set(value, seen.size);
    if (!isList && !types.isMap(value)) return packObject(value, type);
    const items: Packed[] = [];
    for (const item of value as Iterable<unknown>) items.push(await packValue(item, type));
    return [types.isMap(value) ? 'map' : types.isSet(value) ? 'set' : 'list', items];
  }

  async function packObject(value: object, declared?: OutputType): Promise<Packed> {
    const keys = new Set(Object.keys(value));
    let prototype = Object.getPrototypeOf(value) as object | null;
    const lost: object[] = [];
    for (; prototype && !names.has(prototype); prototype = Reflect.getPrototypeOf(prototype)) {
      if (Reflect.getPrototypeOf(prototype)) lost.push(prototype);
    }
    const name = prototype && (names.get(prototype) as string);
    // Only its resolver knows which member of a union an entity or a plain object is.
    const named = name ? info.schema.getType(name) : undefined;
    const possible =
      named || !declared ? [named] : [...info.schema.getPossibleTypes(declared), declared];
    const fields = Object.fromEntries(
      possible.flatMap((it) => Object.entries(it?.getFields?.() ?? {})),
    );
    // Of a class that cannot be found again, the getters that are fields are kept as values.
    for (const key of lost.flatMap((it) => Object.getOwnPropertyNames(it))) {
      if (Object.hasOwn(fields, key)) keys.add(key);
    }
    const entries: [string, Packed][] = [];
    for (const key of keys) {
      const field = Object.hasOwn(fields, key) ? fields[key] : undefined;
      const item: unknown = Reflect.get(value, key);
      if (field && typeof item === 'function') throw new Error(`its field "${key}" is a function`);
      entries.push([key, await packValue(item, field?.type)]);
    }
    return ['object', name, entries];
  }

  heedPromises(root, new Set());
  return packValue(root, info.returnType);
}

/** One that failed while another was awaited, or while the answer was stored, would end the process. */
function heedPromises(value: unknown, seen: Set<object>): void {
  if (typeof value !== 'object' || !value || seen.has(value) || types.isTypedArray(value)) return;
  seen.add(value);
  if (types.isPromise(value)) {
    value.then((it) => heedPromises(it, seen)).catch(() => undefined);
  }
  const parts = types.isSet(value) || types.isMap(value) ? value.values() : Object.values(value);
  for (const part of parts) heedPromises(part, seen);
}

/** What a scalar passes on is sent as JSON, so a `toJSON` in it may hide what the object holds. */
function asSent(given: unknown): unknown {
  if (types.isDate(given) || types.isUint8Array(given)) return given;
  const { toJSON } = Object(given) as { toJSON?: unknown };
  const value: unknown =
    typeof given === 'object' && typeof toJSON === 'function' ? toJSON.call(given) : given;
  if (typeof value !== 'object' || !value || types.isMap(value) || types.isSet(value)) return value;
  if (Array.isArray(value)) return value.map(asSent);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, asSent(item)]));
}

/** Throws if it names a class or a scalar that this release lacks. */
export function unpack(root: Packed, info: MutationInfo, { prototypes }: Classes): unknown {
  const seen: object[] = [];

  function unpackValue(packed: Packed): unknown {
    if (!Array.isArray(packed)) return packed;
    switch (packed[0]) {
      case 'undefined':
        return undefined;
      case 'bigint':
        return BigInt(packed[1]);
      case 'number':
        return Number(packed[1]);
      case 'bytes':
        return Buffer.from(packed[1], 'base64');
      case 'date':
        return new Date(packed[1] ?? NaN);
      case 'seen':
        return seen[packed[1]];
      case 'scalar':
        return known(info.schema.getType(packed[1]), packed[1]).parseValue?.(
          unpackValue(packed[2]),
        );
      case 'object':
        return unpackObject(packed[1], packed[2]);
      default:
        return unpackItems(packed[0], packed[1]);
    }
  }

  function unpackItems(kind: 'list' | 'set' | 'map', items: Packed[]): object {
    const all = kind === 'list' ? ([] as unknown[]) : kind === 'set' ? new Set() : new Map();
    seen.push(all);
    for (const item of items.map(unpackValue)) {
      if (Array.isArray(all)) all.push(item);
      else if (all instanceof Set) all.add(item);
      else all.set(...(item as [unknown, unknown]));
    }
    return all;
  }

  function unpackObject(name: string | null, entries: [string, Packed][]): object {
    const object = name ? (Object.create(known(prototypes.get(name), name)) as object) : {};
    seen.push(object);
    for (const [key, packed] of entries) {
      // Not assigned, which would call a setter, or with "__proto__" change the class.
      const plain = { enumerable: true, writable: true, configurable: true };
      Object.defineProperty(object, key, { ...plain, value: unpackValue(packed) });
    }
    return object;
  }

  return unpackValue(root);
}

function known<T>(found: T | undefined, name: string): T {
  if (!found) throw new Error(`This release has no type "${name}"`);
  return found;
}

function isPlain(value: object): boolean {
  const prototype = Reflect.getPrototypeOf(value);
  return !prototype || !Reflect.getPrototypeOf(prototype);
}
