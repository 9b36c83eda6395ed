import {
  type DocumentNode,
  getNamedType,
  type GraphQLArgument,
  GraphQLError,
  type GraphQLInputField,
  type GraphQLSchema,
  isInputObjectType,
  TypeInfo,
  valueFromASTUntyped,
  visit,
  visitWithTypeInfo,
} from 'graphql';
import { z } from 'zod';

/** As in "At most 100.", but not "At most 100 characters.", which limits no list. */
const STATED = /\bat most (\d[\d,]*)(?: items)?(?:\.(?!\d)|$)/i;

type Input = GraphQLArgument | GraphQLInputField;

/**
 * Finds a list, `first` or `last` that is larger than its own description allows. The service
 * enforces that limit. This only explains a request that the gateway refuses anyway, so that the
 * caller is not told of a limit of 1000 where one of 100 applies.
 */
export function overStatedLimit(
  schema: GraphQLSchema,
  document: DocumentNode,
  variables: Record<string, unknown>,
): GraphQLError | undefined {
  // A document may use one large variable many times.
  const seen = new Set<unknown>();
  let found: GraphQLError | undefined;

  function check(value: unknown, input: Input, path: (string | number)[]): void {
    const isCount = typeof value === 'number' && ['first', 'last'].includes(input.name);
    const size = Array.isArray(value) ? value.length : isCount ? value : 0;
    const max = Number(STATED.exec(input.description ?? '')?.[1]?.replaceAll(',', ''));
    if (size > max) found ??= tooMany(z.core.toDotPath(path), size, max);

    const type = getNamedType(input.type);
    if (found || !isInputObjectType(type) || seen.has(value)) return;
    seen.add(value);
    for (const [index, item] of [value].flat().entries()) {
      const itemPath = Array.isArray(value) ? [...path, index] : path;
      for (const field of Object.values(type.getFields())) {
        const given = (item as Record<string, unknown> | null | undefined)?.[field.name];
        if (given) check(given, field, [...itemPath, field.name]);
      }
    }
  }

  const types = new TypeInfo(schema);
  visit(
    document,
    visitWithTypeInfo(types, {
      Argument({ name, value }) {
        const argument = types.getArgument();
        if (argument) check(valueFromASTUntyped(value, variables), argument, [name.value]);
      },
    }),
  );
  return found;
}

function tooMany(field: string, size: number, max: number): GraphQLError {
  return new GraphQLError(`${field}: At most ${max} items are allowed, and this is ${size}`, {
    extensions: { code: 'LIMIT_EXCEEDED', limit: 'list', max, field },
  });
}
