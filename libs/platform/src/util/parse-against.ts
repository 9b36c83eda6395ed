import type { z } from 'zod';
import {
  findNumbers,
  isContainer,
  isDouble,
  isLarge,
  largeIntegerOf,
  mayHoldNumber,
  PATH_KEYS,
  someValue,
  type WrittenNumber,
} from './exact-json.js';
import { describeIssues } from './issues.js';
import { keepingFields } from './keep-fields.js';
import { traitsOf } from './schema-tree.js';

type Result<T> = z.ZodSafeParseResult<T>;

/** An integer of a JSON text that lies beyond 2^53. */
interface LargeInteger extends WrittenNumber {
  exact: bigint;
}

/**
 * Parses JSON against a schema, and throws sooner than change a number. Only a field that wants a
 * number gets the nearest double, and then not for an integer.
 */
export function parseAgainst<T>(contract: z.ZodType<T>, text: string): Result<T> {
  const schema = keepingFields(contract);
  const document = { value: JSON.parse(text) as unknown };
  const parse = (): Result<T> => schema.safeParse(document.value);
  const readsSpelling = traitsOf(contract).convertsNumbers && mayHoldNumber(text, isRespelt);
  if (!readsSpelling && !someValue(document.value, isLarge)) return parse();

  const [large, others]: [LargeInteger[], WrittenNumber[]] = [[], []];
  for (const it of findNumbers(text, document, (literal, n) => isLarge(n) || isRespelt(literal))) {
    const exact = largeIntegerOf(it.literal);
    if (exact === undefined) others.push(it);
    else large.push({ ...it, exact });
  }
  const result = withIntegers(parse, large);
  return result.success ? withSpelling(parse, result, others) : result;
}

function isRespelt(literal: string): boolean {
  return String(Number(literal)) !== literal;
}

/** Hands the schema the text of each number that it would not keep as a number, if it takes text. */
function withSpelling<T>(
  parse: () => Result<T>,
  first: z.ZodSafeParseSuccess<T>,
  numbers: WrittenNumber[],
): Result<T> {
  const values = valuesOf(first.data);
  const overflow = numbers.find(({ rounded }) => !Number.isFinite(rounded) && values.has(rounded));
  if (overflow) throw new Error(`${describe(overflow)} is too large for a number`);

  const isPrinted = ({ rounded, path }: WrittenNumber): boolean => {
    const output = valueAt(first.data, path);
    return (
      (typeof output === 'string' || typeof output === 'bigint') &&
      String(output) === String(rounded)
    );
  };
  // A transform may have moved a long one, or made a decimal's class of it.
  const isConverted = ({ literal, rounded, path }: WrittenNumber): boolean => {
    const output = valueAt(first.data, path);
    const isNumber = output === undefined ? values.has(rounded) : typeof output === 'number';
    return !isNumber && !isDouble(literal);
  };
  const asText = numbers.filter((it) => isPrinted(it) || isConverted(it));
  if (asText.length === 0) return first;

  for (const it of asText) it.replace(it.literal);
  const result = parse();
  const refused = result.success
    ? asText.filter((it) => isPrinted(it) && valueAt(result.data, it.path) !== it.literal)
    : refusedIn(result.error, asText);
  const lost = refused.find(
    (it) => !isDouble(it.literal) && (isPrinted(it) || values.has(String(it.rounded))),
  );
  if (lost)
    throw new Error(
      `${describe(lost)} has more digits than a number holds, and its field takes no text`,
    );
  if (refused.length === 0) return result;
  for (const it of refused) it.replace(it.rounded);
  return parse();
}

function valueAt(root: unknown, path: string[]): unknown {
  return path.reduce((it, key) => (isContainer(it) ? it[key] : undefined), root);
}

function describe({ path, literal }: WrittenNumber, shown = literal): string {
  return `${path.length > 0 ? `${path.join('.')}: ` : ''}${shown.slice(0, 100)}`;
}

/**
 * The schema gets a bigint for each integer that no double prints as. The others may be true
 * doubles, so it gets those as numbers, and as bigints only if it refuses the number or makes
 * another integer of it.
 */
function withIntegers<T>(parse: () => Result<T>, large: LargeInteger[]): Result<T> {
  if (large.length === 0) return parse();
  const parseWith = (restored: LargeInteger[]): Result<T> => {
    for (const it of restored) it.replace(it.exact);
    return parse();
  };
  const exactOnly = large.filter((it) => !isDouble(it.literal));
  let result = parseWith(exactOnly);
  if (!result.success) result = parseWith(refusedIn(result.error, large));
  if (result.success) result = parseWith(convertedIn(result.data, large));

  const [wrong] = result.success
    ? roundedIn(result.data, exactOnly)
    : refusedIn(result.error, exactOnly);
  if (!wrong) return result;
  const advice = `${describe(wrong, String(wrong.exact))} is beyond 2^53, where only int64 or text holds it exactly`;
  throw new Error(result.success ? advice : `${describeIssues(result.error)} (${advice})`);
}

/** Those at or below a field that the schema refused. */
function refusedIn<It extends WrittenNumber>({ issues }: z.ZodError, numbers: It[]): It[] {
  const refused = new Set(issues.map(({ path }) => path.slice(0, PATH_KEYS).join('\0')));
  return numbers.filter(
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
