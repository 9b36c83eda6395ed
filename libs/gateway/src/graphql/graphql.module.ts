import type { IncomingMessage } from 'node:http';
import { Authenticator, AuthSettings } from '@app/platform/auth';
import { Admission } from '@app/platform/graphql/server';
import { type MiddlewareConsumer, Module, type NestModule, RequestMethod } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { LIMITS } from '../limits/limits.js';
import { PlaygroundController } from '../playground/playground.controller.js';
import { ServicesModule } from '../services/services.module.js';
import { ServicesSettings } from '../services/services.settings.js';
import { GraphqlSockets } from './graphql-sockets.js';
import { GraphqlController } from './graphql.controller.js';
import { chooseMediaType } from './media-types.js';
import { Operations } from './operations.js';
import { refuseSlowBodies } from './slow-bodies.js';
import { SubgraphClient } from './subgraph-client.js';
import { Supergraph } from './supergraph.js';

@Module({
  imports: [ServicesModule],
  controllers: [GraphqlController, PlaygroundController],
  providers: [SubgraphClient, Supergraph, Operations, GraphqlSockets],
})
export class GraphqlModule implements NestModule {
  constructor(
    private readonly host: HttpAdapterHost,
    private readonly authenticator: Authenticator,
    private readonly settings: AuthSettings,
    private readonly services: ServicesSettings,
  ) {}

  configure(consumer: MiddlewareConsumer): void {
    // Listed origins may use the API, and none of the gateway's other routes.
    this.host.httpAdapter.enableCors(
      (request: IncomingMessage, done: (error: null, options: object) => void) => {
        const origin = request.url === '/graphql' && this.settings.CORS_ORIGINS;
        done(null, { origin, methods: ['POST'], maxAge: 600 });
      },
    );
    consumer
      .apply(
        chooseMediaType,
        refuseSlowBodies(this.services.SERVICE_TIMEOUT),
        new Admission(this.authenticator, LIMITS.body).admit,
      )
      .forRoutes({ path: 'graphql', method: RequestMethod.POST });
  }
}
