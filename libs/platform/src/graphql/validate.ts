import type { PipeTransform } from '@nestjs/common';
import { z } from 'zod';
import { ApiError } from './api-error.js';

const MAX_PROBLEMS_LISTED = 10;

/** A pipe for `@Args`: the resolver gets the parsed value, or the client an error naming the field. */
export function validate(schema: z.ZodType): PipeTransform {
  return { transform: (value: unknown, { data: name }) => parseInput(schema, value, name) };
}

export function parseInput<T>(schema: z.ZodType<T>, value: unknown, name?: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;

  const problems = result.error.issues.slice(0, MAX_PROBLEMS_LISTED).map(({ path, message }) => ({
    field: z.core.toDotPath(name ? [name, ...path] : path),
    message,
  }));
  throw new ApiError(
    'BAD_USER_INPUT',
    problems.map(({ field, message }) => `${field}: ${message}`).join('; '),
    { field: problems[0]?.field },
  );
}
