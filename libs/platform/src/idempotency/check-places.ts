import { RequestMethod, type Type } from '@nestjs/common';
import { METHOD_METADATA, SSE_METADATA } from '@nestjs/common/constants.js';
import type { ModulesContainer } from '@nestjs/core';
import { isIdempotent } from '../app/idempotency-key.js';
import { classesOf, RESOLVER } from '../auth/check-access.js';
import { idempotentMembers } from './idempotent.js';

const READING = new Set<unknown>([RequestMethod.GET, RequestMethod.HEAD, RequestMethod.OPTIONS]);

/** Tells whether the app uses `@Idempotent()`. Throws one error for all places where it cannot work. */
export function checkPlaces(modules: ModulesContainer): boolean {
  if (idempotentMembers.size === 0) return false;
  const uses = [...classesOf(modules)].flatMap((type) => [...usesIn(type)]);
  const problems = uses.flatMap(({ owner, method }) => {
    const problem = problemOf(method);
    return problem ? `${owner} ${problem}.` : [];
  });
  if (problems.length === 0) return uses.length > 0;
  const heading = '@Idempotent() is for a route that changes something, or a mutation:';
  throw new Error([heading, ...new Set(problems)].join('\n  - '));
}

function* usesIn(type: Type): Generator<{ owner: string; method: object }> {
  for (let it = type; it.prototype; it = Object.getPrototypeOf(it) as Type) {
    for (const key of idempotentMembers.get(it) ?? []) {
      const method = Reflect.get(it.prototype as object, key) as object;
      yield { owner: `${type.name}.${String(key)}`, method };
    }
  }
}

function problemOf(method: object): string | undefined {
  const read = (key: string): unknown => Reflect.getMetadata(key, method);
  if (!isIdempotent(method)) {
    return 'has it under a decorator that replaces the method. Put @Idempotent() above that';
  }
  if (read(SSE_METADATA)) return 'sends a stream of events, which cannot be kept';
  if (READING.has(read(METHOD_METADATA))) return 'only reads, so it can be repeated as it is';
  if (read(METHOD_METADATA) !== undefined || read(RESOLVER) === 'Mutation') return undefined;
  return 'is neither. A job or a message already acts once in job.transaction';
}
