import type { ModulesContainer } from '@nestjs/core';
import { RESOLVER_NAME_METADATA, TypeMetadataStorage } from '@nestjs/graphql';
import { DirectiveLocation, GraphQLDirective, type GraphQLField } from 'graphql';
import { IDEMPOTENT_DIRECTIVE, IDEMPOTENT_QUERY, isIdempotent } from '../../app/idempotency-key.js';
import { ApiError } from '../api-error.js';

const DIRECTIVE = new GraphQLDirective({
  name: IDEMPOTENT_DIRECTIVE,
  description: 'It acts once for each `Idempotency-Key` header, so the gateway may repeat it.',
  locations: [DirectiveLocation.FIELD_DEFINITION],
});

/** Nest keeps a method's directives for as long as the process lives. */
const marked = new WeakSet<object>();

/**
 * Marks the mutations that have `@Idempotent()`, and gives the directive if there are any. The
 * decorator cannot, since it also serves apps with no GraphQL, or with a schema of their own.
 */
export function markIdempotent(modules: ModulesContainer): GraphQLDirective[] {
  const methods = [...modules.values()]
    .flatMap(({ providers }) => [...providers.values()])
    .flatMap(({ metatype }) => [...idempotentIn(metatype?.prototype as object | undefined)]);
  for (const { method, ...place } of methods) {
    if (marked.has(method)) continue;
    marked.add(method);
    TypeMetadataStorage.addDirectivePropertyMetadata({ ...place, sdl: `@${DIRECTIVE.name}` });
  }
  return methods.length > 0 ? [DIRECTIVE] : [];
}

function* idempotentIn(
  prototype: object | undefined,
): Generator<{ target: object['constructor']; fieldName: string; method: object }> {
  for (let it = prototype ?? null; it; it = Reflect.getPrototypeOf(it)) {
    for (const [fieldName, { value }] of Object.entries(Object.getOwnPropertyDescriptors(it))) {
      if (typeof value !== 'function') continue;
      const method = value as object;
      if (!isIdempotent(method) || !Reflect.hasMetadata(RESOLVER_NAME_METADATA, method)) continue;
      yield { target: it.constructor, fieldName, method };
    }
  }
}

/** Throws if the gateway may repeat this request, and this release would then act twice. */
export function refuseRepeatable(
  { name, astNode }: Pick<GraphQLField<unknown, unknown>, 'name' | 'astNode'>,
  context: object,
): void {
  const { req } = context as { req?: { body?: object } };
  if (!req?.body || !(IDEMPOTENT_QUERY in req.body)) return;
  if (astNode?.directives?.some((it) => it.name.value === DIRECTIVE.name)) return;
  throw new ApiError('BAD_REQUEST', `${name} is not idempotent here`, { reason: IDEMPOTENT_QUERY });
}
