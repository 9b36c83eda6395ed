import type { Type } from '@nestjs/common';
import { MetadataScanner, type ModulesContainer } from '@nestjs/core';
import {
  RESOLVER_NAME_METADATA,
  RESOLVER_REFERENCE_METADATA,
  RESOLVER_TYPE_METADATA,
  TypeMetadataStorage,
} from '@nestjs/graphql';
import { isPublic, scopesOf } from '../../auth/scopes.js';
import { LOOKAHEAD, type LookaheadPlan } from '../lookahead/lookahead.js';

/** What `@Scopes` and `@Lookahead` recorded on one resolver method. */
export interface Declaration {
  /** Class and method, for errors. */
  owner: string;
  typeName: string;
  /** Undefined for the type's reference resolver. */
  fieldName?: string;
  scopes: string[];
  lookahead?: LookaheadPlan;
}

export function findDeclarations(modules: ModulesContainer): Declaration[] {
  return [...modules.values()]
    .flatMap(({ providers }) => [...providers.values()])
    .flatMap(({ instance, isAlias }: { instance: unknown; isAlias: boolean }) =>
      instance instanceof Object && !isAlias ? declarationsOf(instance) : [],
    )
    .filter(({ scopes, lookahead }) => scopes.length > 0 || lookahead);
}

/**
 * The object types that resolvers add fields to. Nest would leave out one that no field returns,
 * which is just what another service's entity is.
 */
export function findResolvedTypes(modules: ModulesContainer): Type[] {
  const names = [...modules.values()]
    .flatMap(({ providers }) => [...providers.values()])
    .map(({ metatype }) => metatype && read(RESOLVER_TYPE_METADATA, metatype));
  return TypeMetadataStorage.getObjectTypesMetadata()
    .filter(({ name }) => names.includes(name))
    .map(({ target }) => target as Type);
}

function declarationsOf(instance: object): Declaration[] {
  const type = instance.constructor;
  const prototype = Object.getPrototypeOf(instance) as Record<string, object>;
  return new MetadataScanner().getAllMethodNames(prototype).flatMap((name) => {
    const method = prototype[name] as object;
    const isReference = Reflect.hasMetadata(RESOLVER_REFERENCE_METADATA, method);
    if (!isReference && !Reflect.hasMetadata(RESOLVER_NAME_METADATA, method)) return [];
    if (isPublic(type, method)) {
      throw new Error(
        `${type.name}.${name} is @Public(), but GraphQL always needs a token. Use a controller.`,
      );
    }
    return {
      owner: `${type.name}.${name}`,
      typeName: read(RESOLVER_TYPE_METADATA, method) ?? read(RESOLVER_TYPE_METADATA, type) ?? '',
      fieldName: isReference ? undefined : (read(RESOLVER_NAME_METADATA, method) ?? name),
      scopes: scopesOf(type, method),
      lookahead: Reflect.getMetadata(LOOKAHEAD, method) as LookaheadPlan | undefined,
    };
  });
}

function read(key: string, target: object): string | undefined {
  return Reflect.getMetadata(key, target) as string | undefined;
}
