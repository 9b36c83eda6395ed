import type { PipeTransform } from '@nestjs/common';
import type { z } from 'zod';
import { describeIssues, fieldOf } from '../util/issues.js';
import { ApiError } from './api-error.js';

/**
 * A pipe for `@Args`, `@Body`, `@Query` or `@Param`: the method gets the parsed value, or the client
 * an error naming the field.
 *
 * @example
 * addBook(@Args('input', validate(bookSchema)) input: BookInput) {}
 */
export function validate(schema: z.ZodType): PipeTransform {
  return { transform: (value: unknown, { data: name }) => parseInput(schema, value, name) };
}

export function parseInput<T>(schema: z.ZodType<T>, value: unknown, name?: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;

  const [first] = result.error.issues;
  throw new ApiError('BAD_USER_INPUT', describeIssues(result.error, name), {
    field: first && fieldOf(first, name),
  });
}
