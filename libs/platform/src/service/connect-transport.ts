import { type INestApplication, Logger } from '@nestjs/common';
import { ApplicationConfig } from '@nestjs/core';
import type { CustomTransportStrategy } from '@nestjs/microservices';

/** Lists of global guards, pipes, interceptors and filters, by their names in Nest's configuration. */
type Enhancers = Record<string, object[]>;

/** The app's global enhancers at this moment, request-scoped ones included. */
export function globalEnhancers(app: INestApplication): Enhancers {
  const lists = Object.entries(app.get(ApplicationConfig)).filter(
    (entry): entry is [string, object[]] => Array.isArray(entry[1]),
  );
  return Object.fromEntries(lists.map(([name, list]) => [name, [...list]]));
}

/** Connects the transport with these enhancers. Nest itself offers only all or none. */
export function connectTransport(
  app: INestApplication,
  strategy: CustomTransportStrategy,
  enhancers: Enhancers,
): void {
  const microservice = app.connectMicroservice({ strategy }, { deferInitialization: true });
  Object.assign(Reflect.get(microservice, 'applicationConfig') as ApplicationConfig, enhancers);
}

/** Most global guards are written for HTTP, and would fail every job. */
export function warnOfGuards({ globalGuards = [] }: Enhancers): void {
  if (globalGuards.length === 0) return;
  const names = globalGuards.map((guard) => guard.constructor.name).join(', ');
  new Logger('Service').warn(
    `These global guards also run before job and message handlers, which have no HTTP request: ${names}. ` +
      'Give startService "inheritAppConfig: false" to keep them away, or "true" if that is meant.',
  );
}
