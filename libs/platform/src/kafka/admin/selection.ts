import { isUtf8 } from 'node:buffer';
import { groupRef } from '../../jobs/job.js';
import type { Message } from '../client/index.js';
import type { Reader } from '../formats/reader.js';

/** The messages that have one of the keys, and for each header's name one of its values. */
export interface Selection {
  keys?: string[];
  headers?: { name: string; value: string }[];
}

/** Gives the test of a message. `reader` decodes its key as the consumer would. */
export function matcherOf({
  keys,
  headers = [],
}: Selection): (message: Message, reader: Reader) => boolean {
  const wantedKeys = keys && new Set(keys);
  const wantedHeaders = new Map<string, Buffer[]>();
  for (const { name, value } of headers) {
    const lower = name.toLowerCase();
    wantedHeaders.set(lower, [...(wantedHeaders.get(lower) ?? []), Buffer.from(value)]);
  }
  const tests = [...wantedHeaders];
  return (message, reader) =>
    tests.every(([name, values]) => {
      const sent = headerOf(message, name);
      return values.some((value) => sent?.equals(value));
    }) &&
    (!wantedKeys || namesOfKey(message, reader).some((name) => wantedKeys.has(name)));
}

/** As a job's context takes it: in any case of the name, and the last value if there are several. */
function headerOf({ headers }: Message, name: string): Buffer | undefined {
  return [...(headers ?? [])].findLast(([sent]) => sent.toLowerCase() === name)?.[1].at(-1);
}

/** A key that is long or is not text is shown as a hash, so an operator may know only that. */
function namesOfKey({ key, headers }: Message, reader: Reader): string[] {
  if (!key) return [];
  const text = reader.key(key, headers) ?? (isUtf8(key) ? key.toString() : undefined);
  const { group } = groupRef('', text ?? key);
  return text === undefined ? [group] : [text, group];
}
