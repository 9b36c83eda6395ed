import {
  Module,
  type DynamicModule,
  type FactoryProvider,
  type InjectionToken,
  type MiddlewareConsumer,
  type NestModule,
} from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { CLOSED, OWN_DATA_SOURCE, RouteAccessModule } from '../auth/route-access.module.js';
import { contextName } from '../observability/context.js';
import { Health } from '../observability/health.js';
import { Metrics } from '../observability/metrics.js';
import { Environment } from '../settings/environment.js';
import type { Provided } from '../util/provided.js';
import { AppIdentity } from './app-identity.js';
import { MetricsSettings } from './app-settings.js';
import { CONTEXT_OF, type ContextOf } from './context-of.js';
import { placeModule } from './hook-order.js';
import { LibraryRoutes } from './library-routes.js';
import { Probes } from './probes.js';
import { Propagation } from './propagation.js';
import { Requests } from './requests.js';

/** What every app says about itself. */
export interface AppBaseOptions {
  /** Up to 48 lower-case letters, digits and "-", of which the first is a letter. */
  name: string;
  /**
   * The first name of a service that has been renamed. Its consumer groups, the `ce_source` of its
   * messages and the owner of its database go by this. Default `name`.
   */
  id?: string;
  /**
   * Headers whose values follow a message into all that comes of it: jobs, messages and log lines.
   * `x-correlation-id` always does.
   *
   * @example
   * propagate: ['x-tenant-id']
   */
  propagate?: string[];
  /**
   * The values that follow a request in the same way, by header name. Each is text, or undefined to
   * be left out. Without this, only the correlation id travels from a request.
   *
   * @example
   * contextOf: ({ caller }) => ({ 'x-tenant-id': caller.claims.tenant })
   */
  contextOf?: ContextOf;
  /**
   * Whether every route needs a valid token unless it is `@Public()`. Default true under
   * `startService`, and false under `attachService`. If false, a route with no `@Scopes` is left to
   * the app's own guards.
   */
  closedByDefault?: boolean;
}

export const APP_OPTIONS = Symbol('app options');

/** What every app has, with or without a database: a name, settings, health and metrics. */
@Module({})
export class AppBaseModule implements NestModule {
  constructor(
    modules: ModulesContainer,
    private readonly routes: LibraryRoutes,
    private readonly requests: Requests,
  ) {
    placeModule(modules, AppBaseModule, 'beyond all others');
  }

  /**
   * For the root module of an app that has no database. `ServiceModule` includes it.
   *
   * @example
   * AppBaseModule.forRoot({ name: 'gateway' })
   */
  static forRoot(options: AppBaseOptions): DynamicModule {
    return AppBaseModule.forProvider({ useValue: options });
  }

  /** The same, with options that a value or a factory provides. */
  static forProvider(source: Provided<AppBaseOptions>): DynamicModule {
    // Thrown here, the stack names the line that has the mistake.
    if ('useValue' in source) source.useValue.propagate?.forEach(contextName);
    const environment = {
      provide: Environment,
      inject: [ModulesContainer],
      useFactory: findEnvironment,
    };
    return {
      module: AppBaseModule,
      global: true,
      imports: [RouteAccessModule],
      providers: [
        { provide: APP_OPTIONS, ...source },
        fromOptions(AppIdentity, ({ name, id }) => new AppIdentity(name, id)),
        fromOptions(Propagation, ({ propagate = [] }) => new Propagation(propagate)),
        fromOptions(CONTEXT_OF, ({ contextOf }) => contextOf ?? null),
        fromOptions(CLOSED, ({ closedByDefault }) => closedByDefault ?? null),
        fromOptions(OWN_DATA_SOURCE, (it) => 'dataSource' in it && Boolean(it.dataSource)),
        environment,
        MetricsSettings,
        LibraryRoutes,
        Health,
        Metrics,
        Probes,
        Requests,
      ],
      exports: [
        CLOSED,
        OWN_DATA_SOURCE,
        AppIdentity,
        Environment,
        Propagation,
        LibraryRoutes,
        Health,
        Metrics,
        Requests,
      ],
    };
  }

  configure(consumer: MiddlewareConsumer): void {
    this.routes.mountFirst();
    this.routes.mountLast(consumer);
    this.requests.guardRoutes();
  }
}

function fromOptions(
  provide: InjectionToken,
  useFactory: (options: AppBaseOptions) => unknown,
): FactoryProvider {
  return { provide, inject: [APP_OPTIONS], useFactory };
}

/** The root module provides one, unless the app or Nest's testing module has made the app. */
function findEnvironment(modules: ModulesContainer): Environment {
  const given = [...modules.values()]
    .map((module) => module.getProviderByKey<Environment | null>(Environment)?.instance)
    .find((environment) => environment?.values);
  return given ?? new Environment(process.env);
}
