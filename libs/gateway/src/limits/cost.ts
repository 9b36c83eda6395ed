import {
  type DocumentNode,
  type FieldNode,
  getNamedType,
  getNullableType,
  type GraphQLField,
  GraphQLInt,
  type GraphQLNamedType,
  type GraphQLSchema,
  isInterfaceType,
  isListType,
  isObjectType,
  Kind,
  type OperationDefinitionNode,
  SchemaMetaFieldDef,
  type SelectionNode,
  type SelectionSetNode,
  TypeMetaFieldDef,
  valueFromAST,
} from 'graphql';
import { enforce } from './limits.js';
import { fragmentsOf } from './selections.js';

const ASSUMED_LIST_SIZE = 10;

type Field = GraphQLField<unknown, unknown>;
type Parent = GraphQLNamedType | null | undefined;

/**
 * The cost is the number of values that the answer may hold. A list has as many items as `first`
 * or `last` says, on the list itself or on the connection around it. The document must be valid.
 */
export function checkCost(
  schema: GraphQLSchema,
  document: DocumentNode,
  operation: OperationDefinitionNode,
  variables: Record<string, unknown>,
): void {
  const fragments = fragmentsOf(document);

  function costOfSet(set: SelectionSetNode | undefined, parent: Parent, pageSize?: number): number {
    return (set?.selections ?? []).reduce((sum, each) => sum + costOf(each, parent, pageSize), 0);
  }

  function costOf(selection: SelectionNode, parent: Parent, pageSize?: number): number {
    if (selection.kind !== Kind.FIELD) {
      const fragment =
        selection.kind === Kind.FRAGMENT_SPREAD ? fragments.get(selection.name.value) : selection;
      const type = fragment?.typeCondition
        ? schema.getType(fragment.typeCondition.name.value)
        : parent;
      return costOfSet(fragment?.selectionSet, type, pageSize);
    }
    const field = fieldOf(parent, selection.name.value);
    if (!field) return 1;
    const size = sizeAskedFor(field, selection, variables);
    const type = getNamedType(field.type);
    return isListType(getNullableType(field.type))
      ? (size ?? pageSize ?? ASSUMED_LIST_SIZE) * (1 + costOfSet(selection.selectionSet, type))
      : 1 + costOfSet(selection.selectionSet, type, size);
  }

  enforce('cost', costOfSet(operation.selectionSet, schema.getRootType(operation.operation)));
}

function fieldOf(parent: Parent, name: string): Field | undefined {
  if (name === SchemaMetaFieldDef.name) return SchemaMetaFieldDef;
  if (name === TypeMetaFieldDef.name) return TypeMetaFieldDef;
  return isObjectType(parent) || isInterfaceType(parent) ? parent.getFields()[name] : undefined;
}

function sizeAskedFor(
  field: Field,
  node: FieldNode,
  variables: Record<string, unknown>,
): number | undefined {
  const sizes = field.args
    .filter(({ name }) => name === 'first' || name === 'last')
    .map(({ name, defaultValue }) => {
      const given = node.arguments?.find((argument) => argument.name.value === name);
      return valueFromAST(given?.value, GraphQLInt, variables) ?? defaultValue;
    })
    .filter((size) => typeof size === 'number');
  if (sizes.length === 0) return undefined;
  const size = Math.max(1, ...sizes);
  enforce('list', size, `"${field.name}"`);
  return size;
}
