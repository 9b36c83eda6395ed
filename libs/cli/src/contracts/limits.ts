import type { Schema } from './wire-schema.js';

/** The limits of `reader` that a value of `writer` can break. Both are plain, and of one type. */
export function brokenLimits(writer: Schema, reader: Schema): string[] {
  const [given, allowed] = [rangeOf(writer), rangeOf(reader)];
  const unit = { string: ' characters', array: ' items' }[String(reader.type)] ?? '';
  const [under, over] = unit ? ['fewer than', 'more than'] : ['a number below', 'a number above'];
  const broken: string[] = [];
  if (exceeds(allowed.low, given.low)) broken.push(describe(under, allowed.low, given.low) + unit);
  if (exceeds(given.high, allowed.high, 'high')) {
    broken.push(describe(over, allowed.high, given.high) + unit);
  }

  const step = reader.multipleOf as number | undefined;
  const ownStep = writer.const ?? writer.multipleOf ?? (writer.type === 'integer' ? 1 : NaN);
  if (step !== undefined && !Number.isInteger(Number((Number(ownStep) / step).toPrecision(12)))) {
    broken.push(`a number that is no multiple of ${step}`);
  }
  return [...broken, ...brokenPatterns(writer, reader)];
}

/** Whether one pattern implies another cannot be told, so any that is new counts as stricter. */
function brokenPatterns(writer: Schema, reader: Schema): string[] {
  const patternsOf = ({ pattern = [] }: Schema): string[] => [pattern].flat() as string[];
  const format = reader.format as string | undefined;
  const isConstant = typeof writer.const === 'string';
  const unmet = patternsOf(reader).find((pattern) =>
    isConstant
      ? !new RegExp(pattern).test(writer.const as string)
      : !patternsOf(writer).includes(pattern),
  );
  if (format && format !== 'regex' && !isConstant && format !== writer.format) {
    if (unmet !== undefined || !reader.pattern) return [`text that is not in the format ${format}`];
  }
  if (unmet === undefined) return [];
  return [format ? `some text in the format ${format}` : `text that does not match /${unmet}/`];
}

interface Bound {
  value: number;
  open: boolean;
}

/** Of a number, or of the length of a text or a list. */
function rangeOf(schema: Schema): { low: Bound; high: Bound } {
  const number = (keyword: string, otherwise: number): number =>
    (schema[keyword] as number | undefined) ?? otherwise;
  const closed = (low: number, high: number): { low: Bound; high: Bound } => ({
    low: { value: low, open: false },
    high: { value: high, open: false },
  });
  if (typeof schema.const === 'string') return closed(schema.const.length, schema.const.length);
  if (typeof schema.const === 'number') return closed(schema.const, schema.const);
  if (schema.type === 'array') return closed(number('minItems', 0), number('maxItems', Infinity));
  if (schema.type === 'string') {
    // Text of a set format, such as a UUID, is never empty.
    return closed(number('minLength', schema.format ? 1 : 0), number('maxLength', Infinity));
  }
  const [from, above] = [number('minimum', -Infinity), number('exclusiveMinimum', -Infinity)];
  const [to, below] = [number('maximum', Infinity), number('exclusiveMaximum', Infinity)];
  if (schema.type === 'integer') {
    return closed(Math.max(from, Math.floor(above) + 1), Math.min(to, Math.ceil(below) - 1));
  }
  return {
    low: { value: Math.max(from, above), open: above >= from },
    high: { value: Math.min(to, below), open: below <= to },
  };
}

/** Whether `a` lies above `b`. An open bound lies just inside its value. */
function exceeds(a: Bound, b: Bound, side: 'low' | 'high' = 'low'): boolean {
  if (a.value !== b.value || !Number.isFinite(a.value)) return a.value > b.value;
  return side === 'low' ? a.open && !b.open : b.open && !a.open;
}

function describe(beyond: string, allowed: Bound, given: Bound): string {
  return `${allowed.value === given.value ? 'the number' : beyond} ${allowed.value}`;
}
