import {
  type DynamicModule,
  Inject,
  Logger,
  Module,
  type NestModule,
  RequestMethod,
  type Type,
} from '@nestjs/common';
import {
  METHOD_METADATA,
  MODULE_PATH,
  PATH_METADATA,
  VERSION_METADATA,
} from '@nestjs/common/constants.js';
import { ApplicationConfig, MetadataScanner, ModulesContainer } from '@nestjs/core';
import type { RoutePathMetadata } from '@nestjs/core/router/interfaces/route-path-metadata.interface.js';
import { RoutePathFactory } from '@nestjs/core/router/route-path-factory.js';
import { declaresAccess, ScopesGuard } from './scopes.js';

const CLOSED = Symbol('closed by default');

/** Decides about the routes that have neither `@Scopes` nor `@Public`: closes them, or warns. */
@Module({ providers: [ScopesGuard] })
export class RouteAccessModule implements NestModule {
  constructor(
    @Inject(CLOSED) private readonly closed: boolean,
    private readonly guard: ScopesGuard,
    private readonly config: ApplicationConfig,
    private readonly modules: ModulesContainer,
  ) {}

  static forRoot(closed: boolean): DynamicModule {
    return { module: RouteAccessModule, providers: [{ provide: CLOSED, useValue: closed }] };
  }

  /** Nest calls this just before it registers the routes. An APP_GUARD would slow down jobs too. */
  configure(): void {
    if (this.closed) return void this.config.getGlobalGuards().unshift(this.guard);
    const open = [...this.modules.values()].flatMap(({ metatype: module, controllers }) =>
      [...controllers.values()].flatMap(({ metatype }) =>
        this.openRoutes(module, metatype as Type),
      ),
    );
    if (open.length === 0) return;
    new Logger('Auth').warn(
      `These routes are open to anyone, unless a guard of your own checks them: ${open.join(', ')}. ` +
        'Give ServiceModule.forRoot "closedByDefault: true", and mark with @Public() those that should be open.',
    );
  }

  /** As in `POST /api/payments`. */
  private openRoutes(module: Type, controller: Type): string[] {
    if (declaresAccess(controller)) return [];
    const prototype = controller.prototype as Record<string, object>;
    return new MetadataScanner().getAllMethodNames(prototype).flatMap((name) => {
      const method = prototype[name] as object;
      const verb = read<RequestMethod>(METHOD_METADATA, method);
      if (verb === undefined || declaresAccess(method)) return [];
      const versioningOptions = this.config.getVersioning();
      const shared: RoutePathMetadata = {
        globalPrefix: this.config.getGlobalPrefix(),
        modulePath: read<string>(MODULE_PATH + this.modules.applicationId, module),
        versioningOptions,
        controllerVersion:
          read<string>(VERSION_METADATA, controller) ?? versioningOptions?.defaultVersion,
        methodVersion: read<string>(VERSION_METADATA, method),
      };
      return pathsOf(controller)
        .flatMap((ctrlPath) => pathsOf(method).map((methodPath) => ({ ctrlPath, methodPath })))
        .flatMap((paths) => new RoutePathFactory(this.config).create({ ...shared, ...paths }, verb))
        .map((path) => `${RequestMethod[verb]} ${path}`);
    });
  }
}

function pathsOf(target: object): string[] {
  return [read<string | string[]>(PATH_METADATA, target) ?? []].flat();
}

function read<T>(key: string, target: object): T | undefined {
  return Reflect.getMetadata(key, target) as T | undefined;
}
