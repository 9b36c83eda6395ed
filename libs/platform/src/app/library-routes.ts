import { PATH_METADATA } from '@nestjs/common/constants.js';
import type { HttpAdapterHost } from '@nestjs/core';
import type { Express, Router } from 'express';

type Layer = Router['stack'][number];

/**
 * Puts the routes that `add` registers after the app's middleware and ahead of its controllers,
 * where a route such as `:slug` cannot hide them. Only a controller that names the very same path
 * replaces one. Call it from `onModuleInit`, by which time Nest has registered the controllers.
 */
export function addLibraryRoutes(host: HttpAdapterHost, add: () => void): void {
  const { stack } = host.httpAdapter.getInstance<Express>().router;
  const controllers = stack.filter(isController);
  const taken = new Set(controllers.map(({ route }) => route?.path));
  const end = stack.length;
  add();
  if (!controllers[0]) return;
  const yielding = stack.slice(end).filter(({ route }) => route && taken.has(route.path));
  const leading = stack.splice(end).filter((layer) => !yielding.includes(layer));
  stack.splice(stack.indexOf(controllers[0]), 0, ...leading);
  stack.push(...yielding);
}

/** The same for a route that another package has registered after the controllers. */
export function promoteRoute(host: HttpAdapterHost, path: string): void {
  const { stack } = host.httpAdapter.getInstance<Express>().router;
  const first = stack.findIndex(isController);
  const [layer, ...rivals] = stack.slice(first).filter(({ route }) => route?.path === path);
  if (first < 0 || !layer || rivals.length > 0) return;
  stack.splice(first, 0, ...stack.splice(stack.indexOf(layer), 1));
}

/** Nest copies a method's metadata to the handler that it gives Express. Middleware has none. */
function isController({ route }: Layer): boolean {
  return route?.stack.some(({ handle }) => Reflect.hasMetadata(PATH_METADATA, handle)) ?? false;
}
