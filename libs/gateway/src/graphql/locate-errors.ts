import { pathToArray, relocatedError } from '@graphql-tools/utils';
import { GraphQLError, type GraphQLSchema, isIntrospectionType, isObjectType } from 'graphql';

/**
 * Stitching fetches the fields of a whole list at once, and leaves the item's index out of an
 * error's path. A client needs it to tell which null is a failure.
 */
export function locateErrors(schema: GraphQLSchema): void {
  const fields = Object.values(schema.getTypeMap())
    .filter(isObjectType)
    .filter((type) => !isIntrospectionType(type))
    .flatMap((type) => Object.values(type.getFields()));
  for (const field of fields) {
    const { resolve } = field;
    if (!resolve) continue;
    field.resolve = (parent, args, context, info) => {
      const value = resolve(parent, args, context, info);
      return value instanceof GraphQLError ? relocatedError(value, pathToArray(info.path)) : value;
    };
  }
}
