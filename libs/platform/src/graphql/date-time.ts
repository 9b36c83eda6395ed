import { GraphQLError, type GraphQLSchema, isScalarType, valueFromASTUntyped } from 'graphql';
import { isoDate } from '../topic/iso-date.js';

/**
 * Nest reads a DateTime with `new Date`, which takes 30 February for 2 March and a time with no
 * zone for the server's own. A resolver could not tell afterwards.
 */
export function parseDatesStrictly(schema: GraphQLSchema): GraphQLSchema {
  const scalar = schema.getType('DateTime');
  if (isScalarType(scalar)) {
    scalar.parseValue = parseDate;
    scalar.parseLiteral = (node) => parseDate(valueFromASTUntyped(node));
  }
  return schema;
}

function parseDate(value: unknown): Date {
  const { data, error } = isoDate.safeParse(value);
  if (error) throw new GraphQLError(error.issues.map(({ message }) => message).join('; '));
  return data;
}
