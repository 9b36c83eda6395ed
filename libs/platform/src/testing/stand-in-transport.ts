import type { INestApplication } from '@nestjs/common';
import { Server } from '@nestjs/microservices';

/** Takes the handlers that an app's own transport would, and calls none. */
class StandIn extends Server {
  override transportId = Symbol('stand-in');
  answersRequests = false;

  override addHandler(...[, , isEventHandler]: Parameters<Server['addHandler']>): void {
    this.answersRequests ||= !isEventHandler;
  }

  listen(): void {}
  close(): void {}
  on(): void {}
  unwrap<T>(): T {
    return undefined as T;
  }
}

/** The kit does not run `main.ts`. An app that has a `@MessagePattern` connects a transport there. */
export function standInForTransports(app: INestApplication): void {
  const strategy = new StandIn();
  app.connectMicroservice({ strategy });
  if (!strategy.answersRequests) app.getMicroservices().pop();
}
