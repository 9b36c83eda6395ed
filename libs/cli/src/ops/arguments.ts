import { createRequire } from 'node:module';
import { InvalidArgumentError } from 'commander';
import type { z } from 'zod';
import { isDuration, toMillis } from '@app/platform/tooling/util';

/** Every command loads this file, and zod would be most of its start. */
const zod = (): typeof z => createRequire(import.meta.url)('zod') as typeof z;

export function parseId(text: string): string {
  if (zod().guid().safeParse(text).success) return text;
  throw new InvalidArgumentError('Give a UUID, as `jobs list` shows it.');
}

export function parseDuration(text: string): number {
  if (isDuration(text) && toMillis(text) > 0) return toMillis(text);
  throw new InvalidArgumentError('Give a duration with its unit, such as 0.5ms or 30s.');
}

/** A time needs its zone: this machine's is not always the one that the logs were read in. */
export function parseTime(text: string): number {
  if (isDuration(text)) return Math.max(0, Math.round(Date.now() - toMillis(text)));
  if (zod().iso.datetime({ offset: true }).safeParse(text).success)
    return Math.max(0, Date.parse(text));
  throw new InvalidArgumentError(
    'Give a time with its zone, such as 2026-03-01T08:00:00Z, or how long ago, such as 2h.',
  );
}
