// The gateway hands over an entity's key and required fields as their owner answered them: an enum
// as its name, a time as text. Apollo passes that on as it is.
import { TypeMetadataStorage } from '@nestjs/graphql';
import {
  getNullableType,
  type GraphQLInterfaceType,
  type GraphQLObjectType,
  type GraphQLSchema,
  type GraphQLType,
  isInterfaceType,
  isLeafType,
  isListType,
  isObjectType,
  isSpecifiedScalarType,
  Kind,
  type OperationDefinitionNode,
  parse,
} from 'graphql';
import { describeError } from '../../util/errors.js';
import { isContainer, largeIntegerOf } from '../../util/exact-json.js';
import { ApiError } from '../api-error.js';

type Values = Record<string, unknown>;
type Composite = GraphQLObjectType | GraphQLInterfaceType;

interface ApolloExtension {
  subgraph?: { resolveReference?: (reference: Values, ...rest: unknown[]) => unknown };
}

/** Gives resolvers an entity's key and required fields as the owner's resolvers have them. */
export function readRepresentations(schema: GraphQLSchema): void {
  const field = schema.getQueryType()?.getFields()._entities;
  const resolve = field?.resolve;
  if (!resolve) return;
  const reader = new Reader(schema);
  field.resolve = (parent, { representations }: { representations: unknown[] }, context, info) => {
    const all = representations.map((it) => reader.entity(it));
    const readable = all.filter((it) => !(it instanceof ApiError));
    const entities = resolve(parent, { representations: readable }, context, info) as unknown[];
    let next = 0;
    return all.map((it) => (it instanceof ApiError ? it : entities[next++]));
  };
  for (const type of Object.values(schema.getTypeMap()).filter(isComposite)) {
    keepRequiredFields(
      type,
      requiredFields(type).map((it) => reader.propertyOf(type, it)),
    );
  }
}

class Reader {
  /** By type and field, where `@Field({ name })` makes the two differ. */
  private readonly properties = new Map<string, string>();

  constructor(private readonly schema: GraphQLSchema) {
    const classes = [
      ...TypeMetadataStorage.getObjectTypesMetadata(),
      ...TypeMetadataStorage.getInterfacesMetadata(),
    ];
    for (const { name: type, target } of classes) {
      const lineage = classes.filter(
        (it) => it.target === target || target.prototype instanceof it.target,
      );
      for (const { name, schemaName } of lineage.flatMap((it) => it.properties ?? [])) {
        if (name !== schemaName) this.properties.set(`${type}.${schemaName}`, name);
      }
    }
  }

  propertyOf(type: Composite, field: string): string {
    return this.properties.get(`${type.name}.${field}`) ?? field;
  }

  /** An error fails only its own entity. */
  entity(representation: unknown): unknown {
    try {
      return this.value(representation, undefined, '');
    } catch (error) {
      if (error instanceof ApiError) return error;
      throw error;
    }
  }

  private value(value: unknown, declared: GraphQLType | undefined, field: string): unknown {
    const type = getNullableType(declared);
    if (value === null || value === undefined) return value;
    if (isListType(type))
      return Array.isArray(value) ? value.map((it) => this.value(it, type.ofType, field)) : value;
    if (isLeafType(type)) {
      if (isSpecifiedScalarType(type)) return value;
      try {
        // Some bigints are written with digits that a double prints too.
        const isInteger = typeof value === 'number' && /^-?\d+$/.test(String(value));
        return type.parseValue((isInteger && largeIntegerOf(String(value))) || value);
      } catch (error) {
        throw new ApiError('BAD_USER_INPUT', `${field}: ${describeError(error)}`);
      }
    }

    if (!isContainer(value)) return value;
    const actual =
      typeof value.__typename === 'string' ? this.schema.getType(value.__typename) : type;
    if (!isComposite(actual)) return value;
    const result = { ...value };
    for (const [name, given] of Object.entries(value)) {
      const known = actual.getFields()[name];
      if (!known) continue;
      result[name] = this.value(given, known.type, `${actual.name}.${name}`);
      const property = this.propertyOf(actual, name);
      if (!Object.hasOwn(value, property)) result[property] = result[name];
    }
    return result;
  }
}

/** What a reference resolver returns takes the representation's place, and knows none of them. */
function keepRequiredFields(type: Composite, properties: string[]): void {
  const { subgraph } = (type.extensions.apollo ?? {}) as ApolloExtension;
  const resolve = subgraph?.resolveReference;
  if (!resolve || properties.length === 0) return;
  subgraph.resolveReference = async (reference, ...rest) => {
    const entity = await resolve(reference, ...rest);
    if (!isContainer(entity) || entity instanceof Error) return entity;
    const missing = properties.filter(
      (it) => reference[it] !== undefined && reference[it] !== entity[it],
    );
    if (missing.length === 0) return entity;
    // A copy, since a loader shares its rows.
    const required = Object.fromEntries(missing.map((it) => [it, reference[it]]));
    return Object.create(Object.getPrototypeOf(entity) as object, {
      ...Object.getOwnPropertyDescriptors(entity),
      ...Object.getOwnPropertyDescriptors(required),
    }) as unknown;
  };
}

function requiredFields(type: Composite): string[] {
  return Object.values(type.getFields())
    .flatMap((field) => field.astNode?.directives ?? [])
    .flatMap(({ name, arguments: args }) => {
      const fields = name.value === 'requires' ? args?.[0]?.value : undefined;
      if (fields?.kind !== Kind.STRING) return [];
      const [operation] = parse(`{${fields.value}}`).definitions as [OperationDefinitionNode];
      return operation.selectionSet.selections.flatMap((it) =>
        it.kind === Kind.FIELD ? it.name.value : [],
      );
    });
}

function isComposite(type: unknown): type is Composite {
  return isObjectType(type) || isInterfaceType(type);
}
