import {
  type DocumentNode,
  getNamedType,
  type GraphQLArgument,
  GraphQLError,
  type GraphQLInputField,
  type GraphQLSchema,
  isInputObjectType,
  Kind,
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

  const values = { ...defaultsOf(document), ...variables };
  const types = new TypeInfo(schema);
  visit(
    document,
    visitWithTypeInfo(types, {
      Field(field) {
        for (const argument of types.getFieldDef()?.args ?? []) {
          const given = field.arguments?.find(({ name }) => name.value === argument.name);
          const value = given && valueFromASTUntyped(given.value, values);
          check(value ?? argument.defaultValue, argument, [argument.name]);
        }
      },
    }),
  );
  return found;
}

/** Not `getVariableValues`, since the document need not be valid. */
function defaultsOf({ definitions }: DocumentNode): Record<string, unknown> {
  return Object.fromEntries(
    definitions
      .flatMap((it) => (it.kind === Kind.OPERATION_DEFINITION && it.variableDefinitions) || [])
      .map(({ variable, defaultValue }) => [
        variable.name.value,
        defaultValue && valueFromASTUntyped(defaultValue),
      ]),
  );
}

function tooMany(field: string, size: number, max: number): GraphQLError {
  return new GraphQLError(`${field}: At most ${max} items are allowed, and this is ${size}`, {
    extensions: { code: 'LIMIT_EXCEEDED', limit: 'list', max, field },
  });
}
