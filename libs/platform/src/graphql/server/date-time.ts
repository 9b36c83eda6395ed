import {
  GraphQLError,
  type GraphQLSchema,
  isScalarType,
  valueFromASTUntyped,
  type ValueNode,
} from 'graphql';
import { isoDate } from '../../topic/iso-date.js';
import { describeIssues } from '../../util/issues.js';

/**
 * Nest reads a DateTime with `new Date`, which takes 30 February for 2 March and a time with no
 * zone for the server's own. A resolver could not tell afterwards.
 *
 * @param as What a valid one becomes. The gateway only passes it on.
 */
export function parseDatesStrictly(schema: GraphQLSchema, as: 'date' | 'text'): GraphQLSchema {
  const parse = (value: unknown, nodes?: ValueNode): unknown => {
    // Answers and keys come through here too, and may have a year that takes a sign.
    if (typeof value === 'string' && /^[+-]/.test(value) && new Date(value).toJSON() === value) {
      return as === 'date' ? new Date(value) : value;
    }
    const { data, error } = isoDate.safeParse(value);
    if (error)
      throw new GraphQLError(describeIssues(error), {
        nodes,
        extensions: { code: 'BAD_USER_INPUT' },
      });
    return as === 'date' ? data : value;
  };
  const scalar = schema.getType('DateTime');
  if (isScalarType(scalar)) {
    scalar.description =
      'A moment in ISO 8601, such as `2026-03-01T08:00:00Z`. An input needs `Z` or an offset. ' +
      'An answer is in UTC, to the millisecond.';
    scalar.parseValue = (value) => parse(value);
    scalar.parseLiteral = (node) => parse(valueFromASTUntyped(node), node);
  }
  return schema;
}
