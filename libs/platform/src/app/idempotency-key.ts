// What the gateway, a subgraph and `@Idempotent()` agree on.

export const IDEMPOTENCY_KEY = 'idempotency-key';

/** The metadata of a method that has `@Idempotent()`. */
export const IDEMPOTENT = Symbol('idempotent');

/** Marks such a mutation in its service's schema, which is how the gateway knows of it. */
export const IDEMPOTENT_DIRECTIVE = 'idempotent';

/**
 * Takes the place of `query` in a mutation that the gateway may repeat. During a deploy, its schema
 * may be ahead of an instance or behind it. An instance that would not honour the key refuses this
 * form without running anything.
 */
export const IDEMPOTENT_QUERY = 'idempotentQuery';

/** The name under which the client asked for a mutation. Stitching leaves its alias out. */
export const ALIAS_HEADER = 'waybill-alias';

export function isIdempotent(method: object): boolean {
  return Reflect.hasMetadata(IDEMPOTENT, method);
}
