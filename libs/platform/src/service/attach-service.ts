import type { INestApplication } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { LibraryRoutes } from '../app/library-routes.js';
import { RouteAccessModule } from '../auth/route-access.module.js';
import { checkOptionNames } from '../util/option-names.js';
import { type AttachOptions, NEEDS_HTTP_APP, WorkersModule } from './workers.module.js';

/**
 * Makes a service of an app that imports `ServiceModule` and makes itself. Its jobs and consumers
 * start with `app.listen()` or `app.init()`, and end with `app.close()`. Its routes, parsers and
 * logger stay as they are.
 *
 * @example
 * const app = await NestFactory.create(AppModule);
 * await attachService(app);
 * app.enableShutdownHooks();
 * await app.listen(3000);
 */
export async function attachService(
  app: INestApplication,
  options: AttachOptions = {},
): Promise<void> {
  checkOptionNames('attachService()', options, ['inheritAppConfig']);
  if (!('getHttpAdapter' in (app as object))) throw new Error(NEEDS_HTTP_APP);
  if (![...app.get(ModulesContainer).values()].some((it) => it.metatype === WorkersModule)) {
    throw new Error("attachService() needs ServiceModule.forRoot() among the app's imports");
  }
  app.get(WorkersModule).attach(app, options);
  app.get(LibraryRoutes).mountFirst();
  app.get(RouteAccessModule).leaveToApp();
}
