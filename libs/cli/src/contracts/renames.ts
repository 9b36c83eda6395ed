import { alternatives } from './alternatives.js';
import { findRefusals } from './refusals.js';
import type { Schema } from './wire-schema.js';

/** A field that has given way to a sibling which takes the same values. No schema says more. */
export interface Rename {
  /** Paths, as in a `Refusal`. */
  from: string;
  to: string;
  /** Whether the old schema had the new field already, so that both may have been sent. */
  isPrepared: boolean;
}

export function findRenames(before: Schema, after: Schema): Rename[] {
  /** The pairs further up, where a recursive schema meets itself again. */
  const open = new Set<string>();
  const within = (was: unknown, is: unknown, path: string): Rename[] => {
    const pair = JSON.stringify([was, is]);
    if (!isSchema(was) || !isSchema(is) || open.has(pair)) return [];
    open.add(pair);
    const olds = alternatives(was, before);
    const news = alternatives(is, after);
    const found = olds.flatMap((old) => {
      const [now] = news
        .filter((it) => it.type === old.type && !hasOtherTag(old, it))
        .sort((a, b) => sharedFields(old, b) - sharedFields(old, a));
      return now ? inAlternative(old, now, path) : [];
    });
    open.delete(pair);
    return found;
  };
  const inAlternative = (old: Schema, now: Schema, path: string): Rename[] => {
    const at = (name: string): string => (path ? `${path}.${name}` : name);
    const [was, is] = [fieldsOf(old), fieldsOf(now)];
    const successors = [...is].filter(([name]) => standing(now, name) > standing(old, name));
    const own = [...was].flatMap(([from, field]): Rename[] => {
      if (standing(now, from) >= standing(old, from)) return [];
      const index = successors.findIndex(
        ([to, other]) =>
          (was.has(to) || !is.has(from)) &&
          findRefusals(rooted(field, before), rooted(other, after)).length === 0,
      );
      const [to] = index < 0 ? [] : (successors.splice(index, 1)[0] ?? []);
      return to === undefined ? [] : [{ from: at(from), to: at(to), isPrepared: was.has(to) }];
    });
    return [
      ...own,
      ...[...was].flatMap(([name, field]) => within(field, is.get(name), at(name))),
      ...within(old.items, now.items, `${path}[]`),
      ...within(old.additionalProperties, now.additionalProperties, at('*')),
    ];
  };
  return within(before, after, '');
}

function isSchema(value: unknown): value is Schema {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function fieldsOf({ properties = {} }: Schema): Map<string, Schema> {
  return new Map(Object.entries(properties));
}

/** 0 for a field that is not named, 1 for one that may be absent, and 2 for one that is required. */
function standing(object: Schema, name: string): number {
  return Number(fieldsOf(object).has(name)) + Number(object.required?.includes(name) ?? false);
}

function sharedFields(a: Schema, b: Schema): number {
  return [...fieldsOf(a).keys()].filter((name) => fieldsOf(b).has(name)).length;
}

function hasOtherTag(a: Schema, b: Schema): boolean {
  return [...fieldsOf(a)].some(([name, field]) => {
    const other = fieldsOf(b).get(name);
    return other && 'const' in field && 'const' in other && field.const !== other.const;
  });
}

/** A part of a schema as a whole one, whose references still lead where they did. */
function rooted(part: Schema, root: Schema): Schema {
  const whole = { allOf: [part], definitions: { ...root.definitions, 'the root': root } };
  return JSON.parse(JSON.stringify(whole), (key, value: unknown) =>
    key === '$ref' && value === '#' ? '#/definitions/the root' : value,
  ) as Schema;
}
