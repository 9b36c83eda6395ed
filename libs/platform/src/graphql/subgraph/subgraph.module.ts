import { ApolloFederationDriver, type ApolloFederationDriverConfig } from '@nestjs/apollo';
import {
  type DynamicModule,
  type MiddlewareConsumer,
  Module,
  type NestModule,
} from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { GraphQLModule } from '@nestjs/graphql';
import { DataSource } from 'typeorm';
import { AuthModule } from '../../auth/auth.module.js';
import { Authenticator } from '../../auth/authenticator.js';
import { Changes } from '../subscriptions/changes.js';
import { admitRequests } from '../server/admit-requests.js';
import { MAX_BODY_BYTES, subgraphOptions } from './subgraph-options.js';

/** Serves the app's resolvers at `/graphql` as a federation subgraph, over HTTP and WebSocket. */
@Module({ imports: [AuthModule], providers: [Changes], exports: [Changes] })
export class SubgraphModule implements NestModule {
  constructor(private readonly authenticator: Authenticator) {}

  static forRoot(): DynamicModule {
    return {
      module: SubgraphModule,
      global: true,
      imports: [
        GraphQLModule.forRootAsync<ApolloFederationDriverConfig>({
          driver: ApolloFederationDriver,
          inject: [DataSource, Authenticator, ModulesContainer],
          useFactory: subgraphOptions,
        }),
      ],
    };
  }

  configure(consumer: MiddlewareConsumer): void {
    consumer.apply(admitRequests(this.authenticator, MAX_BODY_BYTES)).forRoutes('graphql');
  }
}
