import type { Type, types } from 'avsc';
import { z } from 'zod';
import { parseExactly } from '../../util/exact-json.js';
import { logicalTypes, parseAvro } from './avro-schema.js';
import { TIME_TYPES } from './avro-times.js';
import { isFields, type Fields } from '../../util/fields.js';
import { JsonBudget, mapValues, misfit, type Compiler } from './codec.js';
import {
  decimalFromJson,
  decimalToJson,
  doubleToJson,
  fitsFloat,
  floatToJson,
  integerFromJson,
  integerToJson,
  twosComplement,
} from './numbers.js';

const base64 = z.base64();

/** Loads avsc. */
export async function avroCompiler(): Promise<Compiler> {
  const { default: avsc } = await import('avsc');
  return (text, references) => {
    const type = parseAvro(avsc, [...references.map((it) => it.text), text]);
    // Confluent's serializers write a schema of bare bytes with no length.
    const isRaw = type.typeName === 'bytes';
    return {
      decode: (bytes) => {
        const budget = new JsonBudget();
        const json = budget.stringify(toJson(type, isRaw ? bytes : type.fromBuffer(bytes), budget));
        // avsc puts this character in the place of bytes that it cannot read.
        if (json.includes('\ufffd') && !bytes.includes('\ufffd'))
          throw new Error('a string is not UTF-8 text');
        return json;
      },
      encoder: () => (json) => {
        const value = fromJson(type, parseExactly(json), '');
        return isRaw ? (value as Buffer) : type.toBuffer(value);
      },
    };
  };
}

function toJson(type: Type, value: unknown, budget: JsonBudget, name?: string): unknown {
  budget.spend(name);
  if (value === null) return null;
  switch (type.typeName) {
    case 'record':
    case 'error':
      return Object.fromEntries(
        (type as types.RecordType).fields.map((it) => [
          it.name,
          toJson(it.type, (value as Fields)[it.name], budget, it.name),
        ]),
      );
    case 'union:wrapped': {
      const [[branch, inner]] = Object.entries(value as Fields) as [[string, unknown]];
      return toJson(branchesOf(type).find((it) => it.branchName === branch) as Type, inner, budget);
    }
    case 'array':
      return (value as unknown[]).map((it) =>
        toJson((type as types.ArrayType).itemsType, it, budget),
      );
    case 'map':
      return mapValues(value as Fields, (it) => toJson(valuesOf(type), it, budget));
    case 'int':
    case 'abstract:long': {
      const count = BigInt(value as number | bigint);
      return (
        TIME_TYPES.get(logicalTypes.get(type)?.logicalType)?.toText(count) ?? integerToJson(count)
      );
    }
    case 'bytes':
    case 'fixed': {
      const { logicalType, scale = 0 } = logicalTypes.get(type) ?? {};
      return logicalType === 'decimal'
        ? decimalToJson(value as Buffer, scale)
        : (value as Buffer).toString('base64');
    }
    case 'float':
      return floatToJson(value as number);
    case 'double':
      return doubleToJson(value as number);
    default:
      return value;
  }
}

function fromJson(type: Type, value: unknown, path: string): unknown {
  const expected = (what: string): never => {
    throw misfit(path, value === undefined ? 'the schema requires it' : `expected ${what}`);
  };
  switch (type.typeName) {
    case 'record':
    case 'error':
      return isFields(value)
        ? recordFromJson(type as types.RecordType, value, path)
        : expected('an object');
    case 'union:wrapped':
      return unionFromJson(branchesOf(type), value, path);
    case 'array':
      if (!Array.isArray(value)) return expected('an array');
      return value.map((it, at) =>
        fromJson((type as types.ArrayType).itemsType, it, `${path}[${at}]`),
      );
    case 'map':
      if (!isFields(value)) return expected('an object');
      if (!Object.keys(value).every((key) => key.isWellFormed()))
        return expected('keys of Unicode text');
      return mapValues(value, (it, key) => fromJson(valuesOf(type), it, `${path}.${key}`));
    case 'int':
    case 'abstract:long': {
      const bits = type.typeName === 'int' ? 32 : 64;
      const time = TIME_TYPES.get(logicalTypes.get(type)?.logicalType);
      const count = integerFromJson(
        typeof value === 'string' ? (time?.fromText(value) ?? value) : value,
        bits,
      );
      if (count !== undefined) return bits === 32 ? Number(count) : count;
      return expected(time ? `a time like ${time.example}, and no finer` : `a ${bits}-bit integer`);
    }
    case 'bytes':
    case 'fixed':
      return bytesFromJson(type, value, expected);
    case 'float':
      return typeof value === 'number' && fitsFloat(value)
        ? value
        : expected('a number that a 32-bit float holds');
    case 'enum':
      return type.isValid(value)
        ? value
        : expected(`one of ${(type as types.EnumType).symbols.join(', ')}`);
    case 'string':
      return typeof value === 'string' && value.isWellFormed() ? value : expected('Unicode text');
    case 'null':
      return (value ?? null) === null ? null : expected('null');
    default:
      return type.isValid(value) ? value : expected(`a ${type.typeName}`);
  }
}

function recordFromJson(type: types.RecordType, value: Fields, path: string): Fields {
  // avsc would drop it in silence.
  const extra = Object.keys(value).find((name) => !type.fields.some((it) => it.name === name));
  if (extra !== undefined) throw misfit(`${path}.${extra}`, `${type.name} has no such field`);
  const entries = type.fields.map((field) => {
    const given = Object.hasOwn(value, field.name) ? value[field.name] : undefined;
    const takesDefault = given === undefined && field.defaultValue() !== undefined;
    return [
      field.name,
      takesDefault ? undefined : fromJson(field.type, given, `${path}.${field.name}`),
    ];
  });
  return Object.fromEntries(entries) as Fields;
}

/** JSON does not name the branch, so it is the first that fits. */
function unionFromJson(branches: Type[], value: unknown, path: string): unknown {
  const others = branches.filter((it) => it.typeName !== 'null');
  if ((value ?? null) === null && others.length < branches.length) return null;
  // Text stays text even if it looks like a number, and a float is the last resort.
  const rank = ({ typeName }: Type): number => ({ enum: -2, string: -1, float: 1 })[typeName] ?? 0;
  const problems: string[] = [];
  for (const branch of others.sort((a, b) => rank(a) - rank(b))) {
    try {
      return { [branch.branchName as string]: fromJson(branch, value, path) };
    } catch (error) {
      problems.push((error as Error).message);
    }
  }
  throw problems.length > 0
    ? new Error([...new Set(problems)].join(', or '))
    : misfit(path, 'expected null');
}

function bytesFromJson(type: Type, value: unknown, expected: (what: string) => never): Buffer {
  const { size } = type as Partial<types.FixedType>;
  const { logicalType, precision = Infinity, scale = 0 } = logicalTypes.get(type) ?? {};
  if (logicalType === 'decimal') {
    const digits = decimalFromJson(value, scale)?.digits;
    if (digits !== undefined && String(digits).replace('-', '').length <= precision)
      return twosComplement(digits, size);
    return expected(`a decimal of at most ${precision} digits, ${scale} of them after the point`);
  }
  const text = base64.safeParse(value).data;
  const bytes = text === undefined ? undefined : Buffer.from(text, 'base64');
  return bytes && type.isValid(bytes) ? bytes : expected(`${size ?? 'some'} bytes as base64`);
}

function branchesOf(union: Type): Type[] {
  return (union as types.WrappedUnionType).types;
}

function valuesOf(map: Type): Type {
  return (map as types.MapType).valuesType as Type;
}
