import type { Type } from '@nestjs/common';
import { METHOD_METADATA } from '@nestjs/common/constants.js';
import { MetadataScanner, type ModulesContainer } from '@nestjs/core';
import { HOW_TO_SET_UP } from './auth.settings.js';
import type { Authenticator } from './authenticator.js';
import { hasScopes, isPublic, scopedMembers } from './scopes.js';

/** Marks the options of a GraphQLModule that checks each caller, and each field's scopes, itself. */
export const CHECKS_CALLERS = Symbol('checks callers');

// By name, because an app need not have these packages of Nest's.
export const GRAPHQL_OPTIONS = 'GqlModuleOptions';
const GRAPHQL_TYPE = 'graphql:class_type';
export const RESOLVER = 'graphql:resolver_type';
const FIELD_RESOLVERS = ['graphql:resolve_property', 'graphql:resolve_reference'];
const GATEWAY = 'websockets:is_gateway';
const GATEWAY_HANDLER = 'websockets:message_mapping';
const HANDLER_TYPE = 'microservices:handler_type';
const REPLYING_HANDLER = 1;

const NO_TOKEN = 'but only a route or a resolver has a token to check';

interface GraphqlOptions {
  [CHECKS_CALLERS]?: boolean;
  fieldResolverEnhancers?: string[];
}

interface App {
  closed: boolean;
  authenticator: Authenticator | undefined;
  guardsFields: boolean;
}

/** What calls a method: a client with a token, for a field or not, a client without, or the app. */
type Kind = 'endpoint' | 'field' | 'tokenless' | 'internal';

/** Throws one error for all that would let a caller in unchecked, and does not say so. */
export function checkAccess(modules: ModulesContainer, options: Omit<App, 'guardsFields'>): void {
  const app = { ...options, guardsFields: guardsFields(modules) };
  const problems = [
    ...[...classesOf(modules)].flatMap((type) => [...ofClass(type, app), ...misplaced(type)]),
    ...[...scopedMembers.keys()]
      .filter((type) => Reflect.hasMetadata(GRAPHQL_TYPE, type))
      .map(({ name }) => `${name} is a GraphQL type, and has @Scopes. Put it on a @ResolveField.`),
  ];
  if (problems.length === 0) return;
  throw new Error(['Callers would get in unchecked:', ...new Set(problems)].join('\n  - '));
}

function* ofClass(type: Type, app: App): Generator<string> {
  const prototype = type.prototype as Record<string, object>;
  const methods = new MetadataScanner().getAllMethodNames(prototype).map((name) => {
    const method = prototype[name] as object;
    return { owner: `${type.name}.${name}`, method, kind: kindOf(method) };
  });
  // Beside routes, a class's scopes are plainly meant for those, and not for its jobs and helpers.
  const takesTokens = methods.some(({ kind }) => kind === 'endpoint' || kind === 'field');

  for (const { owner, method, kind } of methods) {
    if (isPublic(type, method)) continue;
    const scoped = hasScopes(method) || (hasScopes(type) && !(kind === 'internal' && takesTokens));
    if (kind === 'internal' || kind === 'tokenless') {
      if (scoped) yield `${owner} has @Scopes, ${NO_TOKEN}.`;
    } else if (kind === 'field' && !app.guardsFields && (scoped || app.closed)) {
      yield (
        `${owner} needs a token, but Nest runs no guard before it. Serve it with ` +
        'SubgraphModule, or give your GraphQLModule "fieldResolverEnhancers: [\'guards\']".'
      );
    } else if (app.closed && !app.authenticator) {
      yield `${owner} needs a token, which this app cannot check. Import AuthModule, or mark it @Public().`;
    } else if ((scoped || app.closed) && !app.authenticator?.isSetUp) {
      yield `${owner} needs a token, which this app cannot check until you ${HOW_TO_SET_UP}.`;
    }
  }
  if (hasScopes(type) && methods.length === 0) yield `${type.name} has @Scopes, ${NO_TOKEN}.`;
  if (app.closed && Reflect.hasMetadata(GATEWAY, type) && !isPublic(type)) {
    yield (
      `${type.name} is a WebSocket gateway, whose clients the library cannot check. ` +
      'Check them yourself, and mark the class @Public().'
    );
  }
}

/** `@Scopes` that the method which runs does not have, and so no guard would find. */
function* misplaced(type: Type): Generator<string> {
  for (let it = type; it.prototype; it = Object.getPrototypeOf(it) as Type) {
    for (const key of scopedMembers.get(it) ?? []) {
      const method: unknown = Object.getOwnPropertyDescriptor(it.prototype, key)?.value;
      const owner = `${type.name}.${String(key)}`;
      if (typeof method !== 'function') yield `${owner} has @Scopes, ${NO_TOKEN}.`;
      else if (!hasScopes(method)) {
        yield `${owner} has @Scopes under a decorator that replaces the method. Put @Scopes above it.`;
      }
    }
  }
}

function kindOf(method: object): Kind {
  const has = (key: string): boolean => Reflect.hasMetadata(key, method);
  if (has(GATEWAY_HANDLER) || Reflect.getMetadata(HANDLER_TYPE, method) === REPLYING_HANDLER) {
    return 'tokenless';
  }
  if (FIELD_RESOLVERS.some(has)) return 'field';
  return has(METHOD_METADATA) || has(RESOLVER) ? 'endpoint' : 'internal';
}

export function classesOf(modules: ModulesContainer): Set<Type> {
  const types = [...modules.values()]
    .flatMap((it) => [it.controllers, it.providers, it.injectables, it.middlewares])
    .flatMap((wrappers) => [...wrappers.values()])
    .flatMap(({ instance, metatype }): unknown[] => [
      metatype,
      // Not `instance.constructor`, which a proxy may answer in its own way.
      instance instanceof Object && (Object.getPrototypeOf(instance) as object).constructor,
    ]);
  return new Set(types.filter((it): it is Type => typeof it === 'function' && 'prototype' in it));
}

/** Whether every GraphQL server of the app checks field and reference resolvers. */
function guardsFields(modules: ModulesContainer): boolean {
  return [...modules.values()].every(({ providers }) => {
    const options = providers.get(GRAPHQL_OPTIONS)?.instance as GraphqlOptions | undefined;
    return (
      !options || options[CHECKS_CALLERS] || options.fieldResolverEnhancers?.includes('guards')
    );
  });
}
