import type { z } from 'zod';
import { JsonCodec } from '../util/json-codec.js';
import { encodingOf, type Encoding, type EncodingOptions } from './encoding.js';

export const DEFAULT_PARTITIONS = 100;

export interface TopicOptions<T> extends EncodingOptions {
  schema: z.ZodType<T>;
  /** Messages with the same key are handled in order. */
  key: (message: NonNullable<T>) => string;
  /** Fixed once the topic exists: another count would remap the keys and break their order. */
  partitions?: number;
}

/** The contract of a topic, shared by those who publish it and those who consume it. */
export interface Topic<T = unknown> {
  readonly name: string;
  readonly partitions: number;
  readonly codec: JsonCodec<T>;
  /** Plain JSON where it is absent. */
  readonly encoding?: Encoding;
  key(message: NonNullable<T>): string;
}

export function defineTopic<T>(name: string, options: TopicOptions<T>): Topic<T> {
  const { schema, key, partitions = DEFAULT_PARTITIONS } = options;
  if (!/^(?!\.\.?$)[\w.-]{1,249}$/.test(name)) {
    throw new TypeError(
      `Topic name "${name}" must be 1 to 249 ASCII letters, digits, ".", "_" or "-", and not "." or ".."`,
    );
  }
  if (!Number.isInteger(partitions) || partitions < 1) {
    throw new TypeError(`Topic "${name}" needs a whole number of partitions, not ${partitions}`);
  }
  const codec = new JsonCodec(`message for topic "${name}"`, schema);
  return { name, partitions, key, codec, encoding: encodingOf(name, options) };
}
