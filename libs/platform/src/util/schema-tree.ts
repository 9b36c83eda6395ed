// Zod has no public way to walk or rewrite a schema.
import { z } from 'zod';

export type Schema = z.core.$ZodTypes;

/** What a schema does that calls for care. A schema with none of it takes the quick way. */
export interface Traits {
  /** It may make text or something else of a number. */
  convertsNumbers: boolean;
  /** One branch of a union may read what another wrote, as `z.string()` does for `isoDate`. */
  hasRivalCodecs: boolean;
  /** It may take `undefined` for a field that it does not let JSON leave out. */
  takesUndefined: boolean;
  /** It may drop a field that it also allows. */
  dropsFields: boolean;
}

/** Where a definition holds other schemas: one, a list, or for `shape` a record. */
const PARTS =
  'shape catchall element items rest keyType valueType options left right innerType in out'.split(
    ' ',
  );

const traits = new WeakMap<object, Traits>();

export function traitsOf(root: z.core.$ZodType): Traits {
  const known = traits.get(root);
  if (known) return known;
  const all = within([root as Schema]);
  const inUnions = within(all.filter(triesBranches).flatMap(childrenOf));
  const found = {
    convertsNumbers: all.some(convertsNumbers),
    hasRivalCodecs: inUnions.some(({ _zod: { def } }) => def.type === 'pipe' || 'coerce' in def),
    takesUndefined: all.some((it) => /^(any|unknown|undefined|void)$/.test(it._zod.def.type)),
    dropsFields: all.some(takesAnyKey) || inUnions.some((it) => it._zod.def.type === 'object'),
  };
  traits.set(root, found);
  return found;
}

/** Whether it is a union that takes the first branch that fits. */
export function triesBranches({ _zod: { def } }: Schema): boolean {
  return (
    def.type === 'union' &&
    (def.inclusive !== false || ('unionFallback' in def && def.unionFallback === true))
  );
}

/** Whether it is a record, or an object that keeps the fields that it does not name. */
export function takesAnyKey({ _zod: { def } }: Schema): boolean {
  if (def.type !== 'object') return def.type === 'record';
  return def.catchall !== undefined && def.catchall._zod.def.type !== 'never';
}

/** A copy of a schema. `adapt` gets the copy of each part that holds others, to change as it likes. */
export function rebuild(root: Schema, adapt: (copy: Schema, original: Schema) => void): Schema {
  const copies = new Map<Schema, Schema>();
  const copyOf = (schema: Schema): Schema => {
    const known = copies.get(schema);
    if (known) return known;
    const { def } = schema._zod;
    if (def.type !== 'object' && childrenOf(schema).length === 0) return schema;
    // What a part that holds itself gets, until its copy is made.
    copies.set(schema, z.lazy(() => copies.get(schema) as Schema) as unknown as Schema);

    // By descriptors, since a default is a getter that must run for each value.
    const descriptors: PropertyDescriptorMap = Object.getOwnPropertyDescriptors(def);
    const put = (name: string, value: unknown): void => {
      descriptors[name] = { value, enumerable: true, configurable: true, writable: true };
    };
    for (const [name, part] of partsOf(schema)) {
      if (name === 'shape')
        put(
          name,
          Object.fromEntries(
            Object.entries(part as Record<string, Schema>).map(([key, it]) => [key, copyOf(it)]),
          ),
        );
      else put(name, Array.isArray(part) ? part.map(copyOf) : copyOf(part as Schema));
    }
    if (def.type === 'lazy') put('_cachedInner', copyOf(childrenOf(schema)[0] as Schema));
    const copy = z.core.clone(schema, Object.defineProperties({}, descriptors) as never);
    adapt(copy, schema);
    copies.set(schema, copy);
    return copy;
  };
  return copyOf(root);
}

function convertsNumbers({ _zod: { def } }: Schema): boolean {
  if (def.type === 'pipe') return def.in._zod.def.type !== 'string';
  return def.type !== 'number' && 'coerce' in def;
}

/** The schemas and all their parts. */
function within(roots: Schema[]): Schema[] {
  const all = new Set(roots);
  for (const schema of all) for (const child of childrenOf(schema)) all.add(child);
  return [...all];
}

function childrenOf(schema: Schema): Schema[] {
  if (schema instanceof z.core.$ZodLazy) return [schema._zod.innerType as Schema];
  return partsOf(schema).flatMap(
    ([name, part]) => (name === 'shape' ? Object.values(part) : part) as Schema[],
  );
}

function partsOf({ _zod: { def } }: Schema): [name: string, part: object][] {
  return PARTS.flatMap((name) => {
    const part = (def as unknown as Record<string, object | null | undefined>)[name];
    return part ? [[name, part]] : [];
  });
}
