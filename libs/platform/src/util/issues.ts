import { z } from 'zod';

const MAX_LISTED = 10;

/** One line for what a schema refused, such as `stops[1].lat: Too big`. `name` begins each path. */
export function describeIssues({ issues }: z.ZodError, name?: string): string {
  return issues
    .slice(0, MAX_LISTED)
    .map((issue) => [fieldOf(issue, name), issue.message].filter(Boolean).join(': '))
    .join('; ');
}

export function fieldOf({ path }: z.core.$ZodIssue, name?: string): string {
  return z.core.toDotPath(name ? [name, ...path] : path);
}
