import {
  defaultFieldResolver,
  getNamedType,
  type GraphQLField,
  type GraphQLObjectType,
  type GraphQLResolveInfo,
  type GraphQLSchema,
  isObjectType,
} from 'graphql';
import { requireScopes } from '../../auth/caller.js';
import type { Declaration } from './declarations.js';
import { refuseRepeatable } from './idempotent-mutations.js';
import { compileLookahead } from '../lookahead/start-loaders.js';
import type { RequestContext } from '../request-context.js';

type Values = Record<string, unknown>;
type Field = GraphQLField<Values | undefined, RequestContext, Values>;
type ReferenceResolver = (
  reference: Values,
  context: RequestContext,
  info: GraphQLResolveInfo,
) => unknown;

/** Wraps only the resolvers that need it. Nest's enhancers would slow down every field. */
export function wrapResolvers(schema: GraphQLSchema, declarations: Declaration[]): GraphQLSchema {
  for (const field of fieldsOf(schema.getMutationType())) wrapMutation(field);
  for (const field of fieldsOf(schema.getSubscriptionType())) forgetRowsBeforeEvent(field);

  for (const declaration of declarations) {
    const { owner, typeName, fieldName, lookahead } = declaration;
    const type = schema.getType(typeName);
    const field = fieldsOf(type).find(({ name }) => name === fieldName);
    if (lookahead && (typeName === 'Mutation' || typeName === 'Subscription')) {
      throw new Error(
        `@Lookahead on ${owner} would read rows before they change; put it on a field`,
      );
    }
    if (field) wrapField(field, declaration);
    else if (isObjectType(type) && !fieldName) wrapReference(type, declaration);
    else
      throw new Error(`${owner} has @Scopes or @Lookahead but resolves no field of an object type`);
  }
  return schema;
}

function fieldsOf(type: unknown): Field[] {
  return isObjectType(type) ? Object.values(type.getFields()) : [];
}

function wrapMutation(field: Field): void {
  const { resolve = defaultFieldResolver } = field;
  field.resolve = async (parent, args, context, info) => {
    refuseRepeatable(field, context);
    try {
      return await resolve(parent, args, context, info);
    } finally {
      context.loaders.clear();
    }
  };
}

function forgetRowsBeforeEvent(field: Field): void {
  const { resolve = (event): unknown => event } = field;
  field.resolve = (event, args, context, info) => {
    context.loaders.clear();
    return resolve(event, args, context, info);
  };
}

function wrapField(field: Field, { owner, scopes, lookahead }: Declaration): void {
  const startLoaders = lookahead && compileLookahead(lookahead, getNamedType(field.type), owner);
  const keyIsArgument = field.args.some(({ name }) => name === lookahead?.key);
  const entry = field.subscribe ? 'subscribe' : 'resolve';
  const resolve = field[entry] ?? defaultFieldResolver;
  field[entry] = (parent, args, context, info) => {
    requireScopes(context.caller, scopes);
    if (lookahead) startLoaders?.(context, (keyIsArgument ? args : parent)?.[lookahead.key], info);
    return resolve(parent, args, context, info);
  };
}

function wrapReference(type: GraphQLObjectType, { owner, scopes, lookahead }: Declaration): void {
  const startLoaders = lookahead && compileLookahead(lookahead, type, owner);
  const { subgraph } = type.extensions.apollo as {
    subgraph: { resolveReference: ReferenceResolver };
  };
  const resolve = subgraph.resolveReference;
  // Async, so that a refusal fails its own entity and not the whole list.
  subgraph.resolveReference = async (reference, context, info) => {
    requireScopes(context.caller, scopes);
    if (lookahead) startLoaders?.(context, reference[lookahead.key], info);
    return await resolve(reference, context, info);
  };
}
