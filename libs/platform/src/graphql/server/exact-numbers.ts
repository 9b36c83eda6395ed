// JSON.parse and GraphQL's own scalars take any number for the nearest double, and say nothing.
import {
  getNamedType,
  getNullableType,
  GraphQLError,
  type GraphQLSchema,
  type GraphQLType,
  type FloatValueNode,
  type IntValueNode,
  isInputObjectType,
  isListType,
  isScalarType,
  isSpecifiedScalarType,
  type OperationDefinitionNode,
  typeFromAST,
  type ValidationRule,
} from 'graphql';
import { z } from 'zod';
import {
  findNumbers,
  isContainer,
  isDouble,
  largeIntegerOf,
  mayHoldNumber,
  printsBack,
  type WrittenNumber,
} from '../../util/exact-json.js';

const MAX_ERRORS = 10;

/** By the object of variables that holds them. */
const longNumbers = new WeakMap<object, WrittenNumber[]>();

/** A double holds any 15 digits, unless the exponent is out of its range. */
function isLong(literal: string): boolean {
  if (literal.length < 16 && !/e/i.test(literal)) return false;
  return !printsBack(literal) || largeIntegerOf(literal) !== undefined;
}

export function mayHoldLongNumbers(text: string): boolean {
  return mayHoldNumber(text, isLong);
}

/** Notes how variables were written. `text` is JSON that holds them under the keys `path`. */
export function noteLongNumbers(variables: unknown, text: string, path: string[]): void {
  if (!isContainer(variables) || !mayHoldLongNumbers(text)) return;
  const value = path.reduceRight<unknown>((inner, key) => ({ [key]: inner }), variables);
  const found = findNumbers(text, { value }, isLong);
  longNumbers.set(
    variables,
    found.map((it) => ({ ...it, path: it.path.slice(path.length) })),
  );
}

/** Gives an ID among the variables its digits back, and refuses any other number that has changed. */
export function checkNumbers(
  schema: GraphQLSchema,
  operation: OperationDefinitionNode | null | undefined,
  variables: unknown,
): GraphQLError[] {
  const numbers = isContainer(variables) && longNumbers.get(variables);
  if (!numbers) return [];
  const types = new Map(
    operation?.variableDefinitions?.map((it) => [
      it.variable.name.value,
      typeFromAST(schema, it.type),
    ]),
  );
  const errors: GraphQLError[] = [];
  for (const { literal, path, replace } of numbers) {
    const [name = '', ...keys] = path;
    if (!types.has(name)) continue;
    const type = keys.reduce(typeWithin, types.get(name));
    const scalar = getNamedType(type)?.name;
    const integer = largeIntegerOf(literal);
    if (scalar === 'ID' && integer !== undefined) replace(String(integer));
    // The keys and required fields of entities, as another service has answered them.
    else if (getNamedType(types.get(name))?.name === '_Any') {
      if (integer !== undefined && !isDouble(literal)) replace(integer);
    } else if (wouldChange(literal, scalar) && errors.length < MAX_ERRORS) {
      const field = z.core.toDotPath(path.map((it) => (/^\d+$/.test(it) ? Number(it) : it)));
      const extensions = { code: 'BAD_USER_INPUT', field };
      errors.push(new GraphQLError(`${field}: ${refusal(literal, scalar)}`, { extensions }));
    }
  }
  return errors;
}

/** The same for numbers in a document, where a scalar that reads the digits itself may have them. */
export const exactLiterals: ValidationRule = (context) => {
  const check = (node: IntValueNode | FloatValueNode, key: unknown): void => {
    if (!isLong(node.value)) return;
    const type = getNamedType(context.getInputType());
    // Within a list that is one scalar's value, the type is still that scalar.
    const isInScalar =
      typeof key === 'number' && !isListType(getNullableType(context.getParentInputType()));
    const scalar = isInScalar ? undefined : type;
    if (
      scalar &&
      (!isScalarType(scalar) || (isSpecifiedScalarType(scalar) && scalar.name !== 'Float'))
    )
      return;
    if (!wouldChange(node.value, scalar?.name) || (scalar && readsDigits(scalar, node))) return;
    context.reportError(new GraphQLError(refusal(node.value, scalar?.name), { nodes: node }));
  };
  return { IntValue: check, FloatValue: check };
};

function readsDigits(
  scalar: { parseLiteral(node: IntValueNode | FloatValueNode): unknown },
  node: IntValueNode | FloatValueNode,
): boolean {
  try {
    const value = scalar.parseLiteral(node);
    const isRounded = String(value) === String(Number(node.value)) && String(value) !== node.value;
    return typeof value !== 'number' && !isRounded;
  } catch {
    // The standard rules report it.
    return true;
  }
}

/** `scalar` is undefined for a number that lies within a scalar's value, as in JSON. */
function wouldChange(literal: string, scalar: string | undefined): boolean {
  const [rounded, integer] = [Number(literal), largeIntegerOf(literal)];
  if (scalar === undefined) return !isDouble(literal);
  if (scalar === 'Float')
    return !Number.isFinite(rounded) || (integer !== undefined && !isDouble(literal));
  // A scalar of one's own may print the double, or make a bigint of it.
  return !printsBack(literal) || (/^-?\d+$/.test(literal) && BigInt(rounded) !== BigInt(literal));
}

function refusal(literal: string, scalar: string | undefined): string {
  const advice = scalar === 'Float' ? ' as a Float' : ' as a number. Send it as text';
  return `${literal.slice(0, 100)} cannot be read exactly${advice}`;
}

function typeWithin(outer: GraphQLType | undefined, key: string): GraphQLType | undefined {
  const type = getNullableType(outer);
  // One item may stand for a list.
  if (isListType(type)) return /^\d+$/.test(key) ? type.ofType : typeWithin(type.ofType, key);
  return isInputObjectType(type) ? type.getFields()[key]?.type : undefined;
}
