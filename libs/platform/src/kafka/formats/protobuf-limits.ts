// protobufjs builds a whole value before we see any of it, and two bytes can make it build a
// message with a list for each repeated field. So what it builds is counted as it goes.
import type { Reader, Type } from 'protobufjs';
import { JsonBudget, MAX_ITEMS } from './codec.js';

const PACKED_VARINTS = ['int32s', 'uint32s', 'sint32s', 'int64s', 'uint64s', 'sint64s', 'bools'];

const budgets = new WeakMap<object, JsonBudget>();
const counted = new WeakSet<Type>();

/** Decodes as `type.decode` does, but throws as soon as the value is beyond the limits. */
export function decodeWithinLimits(type: Type, reader: Reader): Record<string, unknown> {
  let items = 0;
  const methods = reader as unknown as Record<string, (...args: unknown[]) => unknown>;
  const count = (name: string, itemsAhead: () => number): void => {
    const read = methods[name];
    methods[name] = (...args) => {
      if ((items += itemsAhead()) > MAX_ITEMS)
        throw new Error(`it has more than ${MAX_ITEMS} items`);
      return read?.apply(reader, args);
    };
  };
  count('tag', () => 1);
  for (const name of PACKED_VARINTS) count(name, () => varintsAhead(reader));
  budgets.set(reader, new JsonBudget());
  countLists(type);
  return type.decode(reader);
}

function varintsAhead(reader: Reader): number {
  const start = reader.pos;
  const length = reader.uint32();
  const packed = reader.buf.subarray(reader.pos, reader.pos + length);
  reader.pos = start;
  return packed.reduce((sum, byte) => sum + Number(byte < 0x80), 0);
}

/** Makes a type, and each that it holds, pay for its lists and maps what they will take as JSON. */
function countLists(type: Type): void {
  if (counted.has(type)) return;
  counted.add(type);
  const lists = type.fieldsArray.filter((it) => it.repeated || it.map);
  const decode = type.setup().decode.bind(type);
  type.decode = (...args) => {
    for (const { name } of lists) budgets.get(args[0])?.spend(name);
    return decode(...args);
  };
  for (const { resolvedType } of type.fieldsArray) {
    if (resolvedType && 'fields' in resolvedType) countLists(resolvedType);
  }
}
