import type { z } from 'zod';
import { findLargeIntegers, PATH_KEYS, someValue, type LargeInteger } from './exact-json.js';
import { describeIssues } from './issues.js';

/**
 * Parses JSON against a schema, and throws sooner than change an integer beyond 2^53.
 *
 * The schema gets a bigint for each integer that no double prints as. The others may be true
 * doubles, so it gets those as numbers, and as bigints only if it refuses the number or makes
 * another integer of it.
 */
export function parseAgainst<T>(schema: z.ZodType<T>, text: string): z.ZodSafeParseResult<T> {
  const document = { value: JSON.parse(text) as unknown };
  const large = findLargeIntegers(text, document);
  if (large.length === 0) return schema.safeParse(document.value);

  const parseWith = (restored: LargeInteger[]): z.ZodSafeParseResult<T> => {
    for (const it of restored) it.restore();
    return schema.safeParse(document.value);
  };
  const exactOnly = large.filter((it) => !it.isDouble);
  let result = parseWith(exactOnly);
  if (!result.success) result = parseWith(refusedIn(result.error, large));
  if (result.success) result = parseWith(convertedIn(result.data, large));

  const [wrong] = result.success
    ? roundedIn(result.data, exactOnly)
    : refusedIn(result.error, exactOnly);
  if (!wrong) return result;
  const field = wrong.path.length > 0 ? `${wrong.path.join('.')}: ` : '';
  const advice = `${field}${wrong.exact} is beyond 2^53, where only int64 or text holds it exactly`;
  throw new Error(result.success ? advice : `${describeIssues(result.error)} (${advice})`);
}

/** Those at or below a field that the schema refused. */
function refusedIn({ issues }: z.ZodError, large: LargeInteger[]): LargeInteger[] {
  const refused = new Set(issues.map(({ path }) => path.slice(0, PATH_KEYS).join('\0')));
  return large.filter(
    ({ path }) =>
      refused.has('') || path.some((_, at) => refused.has(path.slice(0, at + 1).join('\0'))),
  );
}

/** Those of whose number the schema has made a bigint or a text. */
function convertedIn(output: unknown, large: LargeInteger[]): LargeInteger[] {
  const values = valuesOf(output);
  return large.filter(({ exact, rounded }) =>
    [BigInt(rounded), String(BigInt(rounded)), String(rounded)].some(
      (form) => values.has(form) && String(form) !== String(exact),
    ),
  );
}

/** Those that the schema has turned back into a number, as `z.coerce.number()` does. */
function roundedIn(output: unknown, large: LargeInteger[]): LargeInteger[] {
  const values = valuesOf(output);
  return large.filter(
    ({ exact, rounded }) => values.has(rounded) && !values.has(exact) && !values.has(String(exact)),
  );
}

function valuesOf(output: unknown): Set<unknown> {
  const values = new Set<unknown>();
  someValue(output, (value) => !values.add(value));
  return values;
}
