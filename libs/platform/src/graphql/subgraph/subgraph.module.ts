import type { ApolloFederationDriverConfig } from '@nestjs/apollo';
import { type DynamicModule, Module, type NestModule } from '@nestjs/common';
import { ApplicationConfig, HttpAdapterHost, ModulesContainer } from '@nestjs/core';
import { GraphQLModule } from '@nestjs/graphql';
import { ServiceDataSource } from '../../database/database.js';
import { Requests } from '../../app/requests.js';
import { AuthModule } from '../../auth/auth.module.js';
import { HOW_TO_SET_UP } from '../../auth/auth.settings.js';
import { Authenticator } from '../../auth/authenticator.js';
import { adaptValidation } from '../class-validator.js';
import { Changes } from '../subscriptions/changes.js';
import { Admission } from '../server/admit-requests.js';
import { SubgraphDriver } from './subgraph-driver.js';
import { MAX_BODY_BYTES, subgraphOptions } from './subgraph-options.js';

const admission = {
  provide: Admission,
  inject: [Authenticator],
  useFactory: (authenticator: Authenticator) => new Admission(authenticator, MAX_BODY_BYTES),
};

/** Serves the app's resolvers at `/graphql` as a federation subgraph, over HTTP and WebSocket. */
@Module({ imports: [AuthModule], providers: [Changes, admission], exports: [Changes, Admission] })
export class SubgraphModule implements NestModule {
  constructor(
    private readonly authenticator: Authenticator,
    private readonly host: HttpAdapterHost,
    private readonly config: ApplicationConfig,
    private readonly modules: ModulesContainer,
    private readonly admission: Admission,
  ) {}

  /** Import it once, beside `ServiceModule.forRoot()`. It also provides `Changes`. */
  static forRoot(): DynamicModule {
    return {
      module: SubgraphModule,
      global: true,
      imports: [
        GraphQLModule.forRootAsync<ApolloFederationDriverConfig>({
          driver: SubgraphDriver,
          inject: [ServiceDataSource, ModulesContainer, Requests],
          useFactory: subgraphOptions,
        }),
      ],
    };
  }

  configure(): Promise<void> {
    if (!this.authenticator.isSetUp) {
      throw new Error(`SubgraphModule checks every caller, so ${HOW_TO_SET_UP}`);
    }
    // Not through Nest's middleware consumer, which would move it under the app's global prefix.
    this.host.httpAdapter.use('/graphql', this.admission.admit);
    return adaptValidation(this.config, this.modules);
  }
}
