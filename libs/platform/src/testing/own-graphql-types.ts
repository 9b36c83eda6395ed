// Nest keeps the GraphQL types of a whole process in one global, and puts into each schema some that
// its app never uses. So two services that both have a `Product` would clash. While a test app
// boots, that global shows only the types that the app's resolvers lead to.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { ModulesContainer } from '@nestjs/core';

// Not Nest's own types, since an app need not have GraphQL's packages.
interface Typed {
  target?: unknown;
  typeFn?: () => unknown;
  methodArgs?: Typed[];
}

interface ClassType {
  name: string;
  target: object;
  properties?: Typed[];
  interfaces?: unknown;
}

type Listing = 'getObjectTypesMetadata' | 'getInterfacesMetadata' | 'getInputTypesMetadata';

interface TypeStorage extends Record<Listing, () => ClassType[]> {
  compile(orphans?: unknown[], ...rest: unknown[]): void;
  getArgumentsMetadata(): ClassType[];
  getUnionsMetadata(): { id?: symbol; typesFn: () => unknown[] }[];
  queries: Typed[];
  mutations: Typed[];
  subscriptions: Typed[];
  metadataByTargetCollection: { all: { resolver: Typed[] } };
}

interface Globals {
  GqlTypeMetadataStorage?: TypeStorage;
  GqlLazyMetadataStorageHost?: {
    lazyMetadataByTarget?: Map<unknown, unknown>;
    load(classes: unknown[]): void;
  };
}

interface Scope {
  modules: ModulesContainer;
  /** Known once Nest has compiled its metadata for the app. */
  types?: Set<unknown>;
}

const LISTINGS: Listing[] = [
  'getObjectTypesMetadata',
  'getInterfacesMetadata',
  'getInputTypesMetadata',
];

const scopes = new AsyncLocalStorage<Scope>();
const narrowed = new WeakSet<TypeStorage>();

/** Runs `work`, in which the app builds its schema. */
export function withOwnGraphqlTypes<T>(modules: ModulesContainer, work: () => T): T {
  const storage = (globalThis as Globals).GqlTypeMetadataStorage;
  if (storage && !narrowed.has(storage)) narrow(storage);
  return scopes.run({ modules }, work);
}

function narrow(storage: TypeStorage): void {
  narrowed.add(storage);
  for (const name of LISTINGS) {
    const list = storage[name].bind(storage);
    storage[name] = () => {
      const types = scopes.getStore()?.types;
      return types ? list().filter(({ target }) => types.has(target)) : list();
    };
  }
  const compile = storage.compile.bind(storage);
  storage.compile = (orphans = [], ...rest) => {
    const scope = scopes.getStore();
    if (scope) scope.types = undefined;
    compile(orphans, ...rest);
    if (scope) scope.types = new TypeGraph(storage).ownOf(classesOf(scope.modules), orphans);
  };
}

/** The classes of the app's providers, and those that they extend. */
function classesOf(modules: ModulesContainer): Set<unknown> {
  const classes = new Set<unknown>();
  for (const { providers } of modules.values()) {
    for (const { instance } of providers.values()) {
      const type = (instance as object | undefined)?.constructor;
      for (let it: unknown = type; typeof it === 'function'; it = Object.getPrototypeOf(it)) {
        classes.add(it);
      }
    }
  }
  return classes;
}

/** Which types lead to which. A class may be several, such as an object type and an input. */
class TypeGraph {
  private readonly classes: ClassType[];

  constructor(private readonly storage: TypeStorage) {
    this.classes = [...LISTINGS.flatMap((it) => storage[it]()), ...storage.getArgumentsMetadata()];
  }

  ownOf(providers: Set<unknown>, orphans: unknown[]): Set<unknown> {
    const own = this.reach(this.roots((resolver) => providers.has(resolver)));
    // The library lists its orphans by name, so another service's namesakes are among them.
    const hasNamesake = (type: unknown): boolean =>
      this.declared(type).some(({ name }) =>
        this.classes.some((it) => it.name === name && own.has(it.target)),
      );
    this.reach(
      orphans.filter((it) => !hasNamesake(it)),
      own,
    );

    // No field need name a type that implements an interface, but services may share the interface.
    let others: Set<unknown> | undefined;
    for (;;) {
      const implementer = this.classes.find(
        (it) =>
          !own.has(it.target) &&
          interfacesOf(it).some((type) => own.has(type)) &&
          !hasNamesake(it.target) &&
          !(others ??= this.ofOthers(providers)).has(it.target),
      );
      if (!implementer) return own;
      this.reach([implementer.target], own);
    }
  }

  private ofOthers(providers: Set<unknown>): Set<unknown> {
    // Nest reads a resolver's decorators only when its app boots, which may be later.
    const lazy = (globalThis as Globals).GqlLazyMetadataStorageHost;
    lazy?.load([...(lazy.lazyMetadataByTarget?.keys() ?? [])]);
    return this.reach(this.roots((resolver) => !providers.has(resolver)));
  }

  private roots(isWanted: (resolver: unknown) => boolean): unknown[] {
    const { queries, mutations, subscriptions, metadataByTargetCollection } = this.storage;
    return [...queries, ...mutations, ...subscriptions, ...metadataByTargetCollection.all.resolver]
      .filter(({ target }) => isWanted(target))
      .flatMap(typesOf);
  }

  private reach(roots: unknown[], found = new Set<unknown>()): Set<unknown> {
    for (const type of roots) {
      if (found.has(type)) continue;
      found.add(type);
      const union = this.storage.getUnionsMetadata().find(({ id }) => id === type);
      const parts = this.declared(type).flatMap((it) => [
        ...interfacesOf(it),
        ...(it.properties ?? []).flatMap(typesOf),
      ]);
      const parent: unknown[] = typeof type === 'function' ? [Object.getPrototypeOf(type)] : [];
      this.reach([...(union?.typesFn() ?? []), ...parts, ...parent], found);
    }
    return found;
  }

  private declared(type: unknown): ClassType[] {
    return this.classes.filter(({ target }) => target === type);
  }
}

function typesOf({ typeFn, methodArgs = [] }: Typed): unknown[] {
  const ofArguments = methodArgs.flatMap(typesOf);
  try {
    return typeFn ? [typeFn(), ...ofArguments] : ofArguments;
  } catch {
    // That of a bare `@Resolver()` throws.
    return ofArguments;
  }
}

/** `implements` takes a class, a list of them, or a function that gives either. */
function interfacesOf({ interfaces = [] }: ClassType): unknown[] {
  const isThunk =
    typeof interfaces === 'function' && !/^class\b/.test(Function.toString.call(interfaces));
  return [isThunk ? (interfaces as () => unknown)() : interfaces].flat();
}
