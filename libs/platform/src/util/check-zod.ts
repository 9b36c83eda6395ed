import { z } from 'zod';
import { keepingFields } from './keep-fields.js';
import { traitsOf } from './schema-tree.js';
import { versionOf } from './versions.js';

let isChecked = false;

/** Schemas are walked and rewritten by zod's internals. If those changed, fields would vanish in silence. */
export function checkZod(): void {
  if (isChecked) return;
  const either = z.union([z.object({ a: z.int() }), z.object({ b: z.int() })]);
  const schema = z.object({ list: z.array(z.lazy(() => either).optional()) });
  const value = { list: [{ a: 1, b: 2 }] };
  let cause: unknown;
  try {
    const kept = keepingFields<unknown>(schema);
    const both = [kept.parse(value), z.encode(kept, value)];
    isChecked =
      both.every((it) => JSON.stringify(it) === JSON.stringify(value)) &&
      traitsOf(z.tuple([z.coerce.string()])).convertsNumbers &&
      readsEachPartOnce();
  } catch (error) {
    cause = error;
  }
  if (isChecked) return;
  throw new Error(
    `${versionOf('zod')} does not build its schemas as the library needs, so messages could lose ` +
      'fields, or take for ever to read. It needs 4.5 or later. After an update, go back.',
    { cause },
  );
}

/** Before zod 4.5, each level of a recursive union doubled the time, so one message could stop a service. */
function readsEachPartOnce(): boolean {
  let reads = 0;
  const label = z.custom(() => ++reads);
  const tree: z.ZodType = z.lazy(() =>
    z.union([z.object({ next: tree.optional() }), z.object({ next: tree.optional(), label })]),
  );
  const depth = 8;
  let value = {};
  for (let level = 0; level < depth; level++) value = { label: 1, next: value };
  keepingFields(tree).parse(value);
  return reads <= 4 * depth;
}
