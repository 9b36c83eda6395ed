import { Kind, parse } from 'graphql';

/**
 * The queries and mutations that cannot be null. When one fails, GraphQL nulls the whole answer,
 * with the other services' fields. A subscription is always alone in its operation.
 */
export function nonNullRootFields(schemas: string[]): string[] {
  const names = schemas
    .flatMap((schema) => parse(schema).definitions)
    .filter(
      (it) => it.kind === Kind.OBJECT_TYPE_DEFINITION || it.kind === Kind.OBJECT_TYPE_EXTENSION,
    )
    .filter(({ name }) => name.value === 'Query' || name.value === 'Mutation')
    .flatMap(({ name, fields = [] }) =>
      fields
        .filter(({ type }) => type.kind === Kind.NON_NULL_TYPE)
        .map((field) => `${name.value}.${field.name.value}`),
    );
  return [...new Set(names)];
}
