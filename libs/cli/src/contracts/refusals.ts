import { alternatives, isWithin } from './alternatives.js';
import { brokenLimits } from './limits.js';
import type { Schema } from './wire-schema.js';

/** Something that one schema allows and another refuses. */
export interface Refusal {
  /** As in `stops[].name`, and empty for the value as a whole. */
  field: string;
  /** As in `null`, or `more than 20 characters`. */
  what: string;
  /** The writer's code cannot hold back from writing it. */
  unavoidable: boolean;
}

export const ABSENCE = 'its absence';

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  integer: 'a whole number',
  array: 'a list',
  object: 'an object',
};

/** What a reader with the schema `reader` would refuse, of all that `writer` allows. */
export function findRefusals(writer: Schema, reader: Schema): Refusal[] {
  return new Comparison(writer, reader).compare(writer, reader, '');
}

class Comparison {
  /** The pairs that are being compared further up, where a recursive schema meets itself again. */
  private readonly open = new Set<string>();

  constructor(
    private readonly writerRoot: Schema,
    private readonly readerRoot: Schema,
  ) {}

  compare(writer: Schema | boolean, reader: Schema | boolean, field: string): Refusal[] {
    const pair = JSON.stringify([writer, reader]);
    if (reader === true || this.open.has(pair)) return [];
    const written = alternatives(writer, this.writerRoot);
    const read = alternatives(reader, this.readerRoot);
    if (read.some((it) => it['x-has-fallback'])) return [];
    this.open.add(pair);
    // With a new variant of a union, the fields that an older one misses are no fault.
    const objects = (list: Schema[]): number => list.filter((it) => it.type === 'object').length;
    const isChoice = objects(written) > Math.max(1, objects(read));
    const refusals = written.flatMap((it) => this.closest(it, read, field));
    this.open.delete(pair);
    return isChoice ? refusals.map((it) => ({ ...it, unavoidable: false })) : refusals;
  }

  /** The refusals of whichever of the reader's alternatives comes closest to taking `writer`. */
  private closest(writer: Schema, readers: Schema[], field: string): Refusal[] {
    const unavoidable = writer['x-written-as'] === writer.type;
    const refuse = (what: string): Refusal => ({ field, what, unavoidable });
    const candidates = readers.filter(
      (it) => isWithin(writer.type, it.type) && (!('const' in it) || it.const === writer.const),
    );
    if (candidates.length === 0) return [refuse(describe(writer, readers))];
    const otherTags = candidates.map((it) => this.otherTag(writer, it, field));
    const [best] = candidates
      .filter((_, index) => otherTags[index]?.length === 0)
      .map((reader) => [
        ...brokenLimits(writer, reader).map(refuse),
        ...(writer.type === 'object' ? this.fields(writer, reader, field) : []),
        ...(writer.type === 'array' ? this.items(writer, reader, field) : []),
      ])
      .sort((a, b) => a.length - b.length);
    return best ?? otherTags[0] ?? [];
  }

  /** Two objects with different constants in one field are different variants, alike in nothing. */
  private otherTag(writer: Schema, reader: Schema, field: string): Refusal[] {
    return Object.entries(writer.properties ?? {}).flatMap(([name, own]) => {
      const other = reader.properties?.[name];
      const isTag = 'const' in own && other && ('const' in other || 'enum' in other);
      return isTag ? this.compare(own, other, join(field, name)) : [];
    });
  }

  private fields(writer: Schema, reader: Schema, parent: string): Refusal[] {
    const { properties: written = {}, additionalProperties: writtenRest } = writer;
    const { properties: read = {}, additionalProperties: readRest = true } = reader;
    const names = new Set([written, read].flatMap(Object.keys).concat(reader.required ?? []));
    const refusals = [...names].flatMap((name): Refusal[] => {
      const field = join(parent, name);
      const own = Object.hasOwn(written, name) ? written[name] : undefined;
      const other = Object.hasOwn(read, name) ? (read[name] as Schema) : readRest;
      const isRequired = writer.required?.includes(name) ?? false;
      if (own && other === false) {
        return [{ field, what: 'this field', unavoidable: isRequired || 'default' in own }];
      }
      // A plain object drops the fields that it does not name, so they are taken to be absent.
      const value =
        own ?? (typeof writtenRest === 'object' && hasRules(writtenRest) && writtenRest);
      const refused = this.compare(value, other, field);
      const hasFallback = typeof other === 'object' && other['x-has-fallback'];
      if (isRequired || hasFallback || !reader.required?.includes(name)) return refused;
      return [{ field, what: ABSENCE, unavoidable: !value }, ...refused];
    });
    const rest = join(parent, '*');
    if (readRest === false && writtenRest !== false) {
      return [
        ...refusals,
        { field: rest, what: 'fields that it does not name', unavoidable: false },
      ];
    }
    if (!writtenRest) return refusals;
    const keys = writer.propertyNames ?? { type: 'string' };
    return [
      ...refusals,
      ...this.compare(writtenRest, readRest, rest),
      ...this.compare(keys, reader.propertyNames ?? true, `${rest} (the name)`),
    ];
  }

  private items(writer: Schema, reader: Schema, field: string): Refusal[] {
    const fixed = ({ items }: Schema): Schema[] => (Array.isArray(items) ? items : []);
    const rest = ({ items = {}, additionalItems = false }: Schema): Schema | boolean =>
      Array.isArray(items) ? additionalItems : items;
    const at = (list: Schema, index: number): Schema | boolean => fixed(list)[index] ?? rest(list);
    const length = Math.max(fixed(writer).length, fixed(reader).length);
    const refusals = Array.from({ length }, (_, index) =>
      this.compare(at(writer, index), at(reader, index), `${field}[${index}]`),
    );
    const others = hasRules(rest(reader))
      ? this.compare(rest(writer), rest(reader), `${field}[]`)
      : [];
    return [...refusals.flat(), ...others];
  }
}

function hasRules(schema: Schema | boolean): boolean {
  return typeof schema === 'boolean' ? !schema : Object.keys(schema).length > 0;
}

function describe(writer: Schema, readers: Schema[]): string {
  if ('const' in writer) return JSON.stringify(writer.const);
  const type = TYPE_NAMES[String(writer.type)] ?? String(writer.type);
  if (writer.type === 'number' && readers.some((it) => it.type === 'integer' && !('const' in it))) {
    return 'a fraction';
  }
  const values = readers.filter((it) => isWithin(it.type, writer.type));
  if (values.length === 0) return type;
  return `${type} other than ${values.map((it) => JSON.stringify(it.const)).join(', ')}`;
}

function join(parent: string, name: string): string {
  return parent ? `${parent}.${name}` : name;
}
