import { ApolloFederationDriver, type ApolloFederationDriverConfig } from '@nestjs/apollo';
import {
  type DynamicModule,
  Module,
  type NestModule,
  type OnApplicationBootstrap,
} from '@nestjs/common';
import { ApplicationConfig, HttpAdapterHost, ModulesContainer } from '@nestjs/core';
import { GraphQLModule } from '@nestjs/graphql';
import { ServiceDataSource } from '../../database/database.js';
import { Bodies } from '../../app/bodies.js';
import { promoteRoute } from '../../app/library-routes.js';
import { Requests } from '../../app/requests.js';
import { AuthModule } from '../../auth/auth.module.js';
import { Authenticator } from '../../auth/authenticator.js';
import { allowPageArgs, noteRefusedFields } from '../class-validator.js';
import { Changes } from '../subscriptions/changes.js';
import { admitRequests } from '../server/admit-requests.js';
import { MAX_BODY_BYTES, subgraphOptions } from './subgraph-options.js';

/** Serves the app's resolvers at `/graphql` as a federation subgraph, over HTTP and WebSocket. */
@Module({ imports: [AuthModule], providers: [Changes], exports: [Changes] })
export class SubgraphModule implements NestModule, OnApplicationBootstrap {
  constructor(
    private readonly authenticator: Authenticator,
    private readonly host: HttpAdapterHost,
    private readonly config: ApplicationConfig,
    private readonly bodies: Bodies,
  ) {}

  /** Import it once, beside `ServiceModule.forRoot()`. It also provides `Changes`. */
  static forRoot(): DynamicModule {
    return {
      module: SubgraphModule,
      global: true,
      imports: [
        GraphQLModule.forRootAsync<ApolloFederationDriverConfig>({
          driver: ApolloFederationDriver,
          inject: [ServiceDataSource, Authenticator, ModulesContainer, Requests],
          useFactory: subgraphOptions,
        }),
      ],
    };
  }

  configure(): void {
    // Not through Nest's middleware consumer, which would move it under the app's global prefix.
    this.host.httpAdapter.use('/graphql', admitRequests(this.authenticator, MAX_BODY_BYTES));
    this.bodies.reserve('/graphql');
    allowPageArgs(this.config);
    noteRefusedFields();
  }

  onApplicationBootstrap(): void {
    // A script that runs in the service's module has no HTTP server.
    if (this.host.httpAdapter) promoteRoute(this.host, '/graphql');
  }
}
