import type { Type } from '@nestjs/common';
import {
  ApplicationConfig,
  HttpAdapterHost,
  type ModuleRef,
  type NestContainer,
} from '@nestjs/core';
import { Injector, type Module, NoopGraphInspector } from '@nestjs/core/internal';
import { RoutesResolver } from '@nestjs/core/router/routes-resolver.js';
import express, { type Express, type RequestHandler } from 'express';
import { Bodies } from '../../app/bodies.js';
import { addLibraryRoutes } from '../../app/library-routes.js';

const parseJson = express.json({ limit: '32kb' });

/** Answers for itself, since an error that it passed on would reach the app's filters. */
const readBody: RequestHandler = (request, response, next) =>
  parseJson(request, response, (error?: unknown) => {
    if (!error) return next();
    const { statusCode, message } = error as Error & { statusCode: number };
    response.status(statusCode).json({ statusCode, message });
  });

/**
 * Serves controllers that `module` lists as providers, through Nest's router with a blank
 * configuration. The app's global guards, pipes, interceptors, filters, prefix and versions then
 * pass them by, and Swagger does not find them.
 */
export function mountControllers(moduleRef: ModuleRef, module: Type, controllers: Type[]): void {
  const container = Reflect.get(moduleRef, 'container') as NestContainer;
  const host = moduleRef.get(HttpAdapterHost, { strict: false });
  // A script that runs in the service's module has no HTTP server.
  if (!host.httpAdapter) return;
  const router = new RoutesResolver(
    container,
    new ApplicationConfig(),
    new Injector(),
    NoopGraphInspector,
  );
  const { token, providers } = [...container.getModules().values()].find(
    ({ metatype }) => metatype === module,
  ) as Module;
  const wrappers = new Map([...providers].filter(([it]) => controllers.includes(it as Type)));
  addLibraryRoutes(host, () =>
    router.registerRouters(wrappers as Module['controllers'], token, '', '', host.httpAdapter, {
      deferRegistration: true,
      onRouteResolved: (route) => {
        moduleRef.get(Bodies, { strict: false }).reserve(route.path);
        host.httpAdapter.getInstance<Express>().post(route.path, readBody);
        router.registerResolvedRoute(host.httpAdapter, route);
      },
    }),
  );
}
