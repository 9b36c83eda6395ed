import type { Schema } from './wire-schema.js';

const TYPES = ['object', 'array', 'string', 'number', 'boolean', 'null'];

/**
 * A schema as a list of plain ones, each with a single type and no reference or combinator. An
 * enum becomes one for each value, so that every way of spelling a choice compares alike.
 */
export function alternatives(schema: Schema | boolean, root: Schema): Schema[] {
  if (typeof schema === 'boolean') return schema ? alternatives({}, root) : [];
  const { $ref, anyOf, oneOf, allOf = [], enum: values, not, ...own } = schema;
  if (not) return [];
  const expand = (it: Schema): Schema[] => alternatives(it, root);
  const constraints = [
    ...($ref === undefined ? [] : [expand(resolve($ref, root))]),
    ...[anyOf, oneOf].flatMap((choices) => (choices ? [choices.flatMap(expand)] : [])),
    ...(values ? [values.map(constant)] : []),
    ...allOf.map(expand),
  ];
  return constraints.reduce(
    (left, right) => left.flatMap((a) => right.flatMap((b) => intersect(a, b))),
    byType(own),
  );
}

/** Whether all values of the type `inner` are of the type `outer`. */
export function isWithin(inner: Schema['type'], outer: Schema['type']): boolean {
  return inner === outer || (inner === 'integer' && outer === 'number');
}

function byType(schema: Schema): Schema[] {
  if ('const' in schema) return [{ ...schema, ...constant(schema.const) }];
  return [schema.type ?? TYPES].flat().flatMap((type) => {
    const values = type === 'boolean' ? [true, false] : type === 'null' ? [null] : undefined;
    return values?.map((it) => ({ ...schema, ...constant(it) })) ?? { ...schema, type };
  });
}

function constant(value: unknown): Schema {
  const type = value === null ? 'null' : Number.isInteger(value) ? 'integer' : typeof value;
  return { type, const: value };
}

function resolve(ref: string, root: Schema): Schema {
  const name = ref.replace('#/definitions/', '').replaceAll('~1', '/').replaceAll('~0', '~');
  return root.definitions?.[name] ?? root;
}

function intersect(a: Schema, b: Schema): Schema[] {
  const type = isWithin(a.type, b.type) ? a.type : isWithin(b.type, a.type) ? b.type : undefined;
  if (!type || ('const' in a && 'const' in b && a.const !== b.const)) return [];
  const both: Schema = { ...a, ...b, type };
  if (a.pattern && b.pattern) both.pattern = [a.pattern, b.pattern].flat();
  if (a.required && b.required) both.required = [...a.required, ...b.required];
  if (a.properties && b.properties) {
    both.properties = { ...a.properties };
    for (const [name, field] of Object.entries(b.properties)) {
      const other = a.properties[name];
      both.properties[name] = other ? { allOf: [other, field] } : field;
    }
  }
  return [both];
}
