// Zod takes the first branch of a union that fits, and that branch drops the fields of the others.
// It also drops the key `__proto__` from a record. Here a field is kept, or else it is an issue.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { isContainer } from './exact-json.js';
import type { Fields } from './fields.js';
import { rebuild, type Schema, takesAnyKey, traitsOf, triesBranches } from './schema-tree.js';

type Payload = z.core.ParsePayload;
type Context = z.core.ParseContextInternal;

/** An object of the input, and the object schema that it met. */
type Visit = [input: Fields, def: z.core.$ZodObjectDef];

interface Branch {
  result: Payload;
  visits: Visit[];
}

const copies = new WeakMap<object, z.ZodType>();

/** Of the union's branch that is being tried. Parsing is synchronous, so there is only one. */
let visits: Visit[] | undefined;

/** The same schema, except that it drops only the fields that it does not know. */
export function keepingFields<T>(schema: z.ZodType<T>): z.ZodType<T> {
  if (!traitsOf(schema).dropsFields) return schema;
  if (!copies.has(schema))
    copies.set(schema, rebuild(schema as unknown as Schema, adapt) as unknown as z.ZodType);
  return copies.get(schema) as z.ZodType<T>;
}

function adapt(schema: Schema, original: Schema): void {
  const internals = (schema as z.core.$ZodType)._zod;
  const { def } = schema._zod;
  // With no checks, `run` is `parse`, which zod replaces as it learns about the schema.
  const checked = internals.run === internals.parse ? undefined : internals.run.bind(internals);
  const run: typeof internals.run = (payload, context) =>
    checked ? checked(payload, context) : internals.parse(payload, context);

  if (def.type === 'union' && triesBranches(schema) && traitsOf(original).dropsFields) {
    const firstFit = internals.parse.bind(internals);
    internals.parse = (payload, context) =>
      (!context.skipChecks && chooseBranch(def.options, payload, context)) ||
      firstFit(payload, context);
    internals.run = run;
  } else if (def.type === 'object' || def.type === 'record') {
    const isOpen = takesAnyKey(schema);
    internals.run = (payload, context) => {
      const input: unknown = payload.value;
      if (!isContainer(input)) return run(payload, context);
      if (isOpen && Object.hasOwn(input, '__proto__')) {
        const message = 'this key cannot be kept';
        payload.issues.push({ code: 'custom', input, path: ['__proto__'], message });
      }
      if (def.type === 'object' && !context.skipChecks) visits?.push([input, def]);
      return run(payload, context);
    };
  }
}

/** The first branch that fits, with what later ones would keep. Undefined if none fits. */
function chooseBranch(
  options: readonly z.core.$ZodType[],
  payload: Payload,
  context: Context,
): Payload | undefined {
  const tried: Branch[] = [];
  const branchAt = (at: number): Branch =>
    (tried[at] ??= attempt(options[at] as z.core.$ZodType, payload.value, context));
  const first = options.findIndex((_, at) => fits(branchAt(at)));
  if (first < 0) return undefined;

  let chosen = branchAt(first);
  if (chosen.visits.some(dropsAny)) {
    const rivals = options.map((_, at) => branchAt(at));
    for (const rival of rivals.filter(fits)) chosen = join(chosen, rival);
    // Only a writer can mend its value. A reader may have a branch for just what it does not know.
    const misfits = context.direction === 'backward' ? rivals.filter((it) => !fits(it)) : [];
    for (const rival of misfits) chosen = heed(chosen, rival, payload.value);
  }
  for (const visit of chosen.visits) visits?.push(visit);
  payload.value = chosen.result.value;
  payload.issues.push(...chosen.result.issues);
  return payload;
}

function attempt(option: z.core.$ZodType, value: unknown, context: Context): Branch {
  const outer = visits;
  visits = [];
  try {
    const result = option._zod.run({ value, issues: [] }, context);
    if (result instanceof Promise) throw new z.core.$ZodAsyncError();
    return { result, visits };
  } finally {
    visits = outer;
  }
}

/** Both fit. The rival takes over if it names all that the chosen one does, and more. */
function join(chosen: Branch, rival: Branch): Branch {
  const lost = lostField(chosen, rival);
  if (lost === undefined || !fits(chosen)) return chosen;
  if (lostField(rival, chosen) === undefined) return rival;
  const value = merge(chosen.result.value, rival.result.value);
  if (value === CONFLICT) return refuse(lost, []);
  return { result: { value, issues: [] }, visits: [...chosen.visits, ...rival.visits] };
}

/** The rival does not fit. It was still meant, unless it disagrees on a shared field such as a tag. */
function heed(chosen: Branch, rival: Branch, input: unknown): Branch {
  const lost = lostField(chosen, rival);
  if (lost === undefined || !fits(chosen)) return chosen;
  const isNamed = namedBy(chosen);
  const isShared = ({ path = [] }: z.core.$ZodRawIssue): boolean => {
    const holder = path
      .slice(0, -1)
      .reduce<unknown>((it, key) => (it as Fields | undefined)?.[key as string], input);
    const key = path.at(-1) as string;
    return isContainer(holder) && holder[key] !== undefined && isNamed(holder, key);
  };
  return rival.result.issues.some(isShared) ? chosen : refuse(lost, rival.result.issues);
}

function refuse(field: string, reasons: z.core.$ZodRawIssue[]): Branch {
  const message = `"${field}" would be lost, because no branch of the union takes it with the other fields`;
  const issues: z.core.$ZodRawIssue[] = [{ code: 'custom', input: undefined, message }, ...reasons];
  return { result: { value: undefined, issues }, visits: [] };
}

/** A field of the input that `branch` drops and `other` names. */
function lostField(branch: Branch, other: Branch): string | undefined {
  const [isNamed, isNamedByOther] = [namedBy(branch), namedBy(other)];
  for (const [input, { catchall }] of branch.visits) {
    const isLost = (key: string): boolean =>
      input[key] !== undefined && !isNamed(input, key) && isNamedByOther(input, key);
    const lost = catchall ? undefined : Object.keys(input).find(isLost);
    if (lost !== undefined) return lost;
  }
  return undefined;
}

function namedBy(branch: Branch): (input: Fields, key: string) => boolean {
  const shapes = new Map<Fields, Set<object>>();
  for (const [input, { shape }] of branch.visits)
    shapes.set(input, (shapes.get(input) ?? new Set()).add(shape));
  return (input, key) => [...(shapes.get(input) ?? [])].some((it) => Object.hasOwn(it, key));
}

function dropsAny([input, { shape, catchall }]: Visit): boolean {
  if (!catchall) for (const key in input) if (!Object.hasOwn(shape, key)) return true;
  return false;
}

function fits({ result }: Branch): boolean {
  return result.issues.length === 0;
}

const CONFLICT = Symbol('conflict');

function merge(one: unknown, other: unknown): unknown {
  if (one === undefined || other === undefined) return one === undefined ? other : one;
  if (Array.isArray(one) && Array.isArray(other) && one.length === other.length) {
    const items = one.map((it, at) => merge(it, other[at]));
    return items.includes(CONFLICT) ? CONFLICT : items;
  }
  if (!z.core.util.isPlainObject(one) || !z.core.util.isPlainObject(other) || one === other) {
    return isDeepStrictEqual(one, other) ? one : CONFLICT;
  }
  const own = (from: Fields, key: string): unknown =>
    Object.hasOwn(from, key) ? from[key] : undefined;
  const entries = Object.keys({ ...one, ...other }).map((key) => [
    key,
    merge(own(one, key), own(other, key)),
  ]);
  return entries.some(([, it]) => it === CONFLICT) ? CONFLICT : Object.fromEntries(entries);
}
