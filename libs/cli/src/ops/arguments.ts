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

/** An empty key is most likely a shell variable that is not set. */
export function addKey(key: string, keys: string[] = []): string[] {
  if (key === '') throw new InvalidArgumentError('Give a key that is not empty.');
  return [...keys, key];
}

interface Header {
  name: string;
  value: string;
}

/** The name ends at the first `=`, so a value may hold more of them. */
export function addHeader(text: string, headers: Header[] = []): Header[] {
  const at = text.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('Give a name and a value, as in x-tenant-id=acme.');
  return [...headers, { name: text.slice(0, at), value: text.slice(at + 1) }];
}
