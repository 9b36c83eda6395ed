import type { Server } from 'node:http';
import { type ExpressMiddlewareOptions, expressMiddleware } from '@as-integrations/express5';
import { ApolloFederationDriver, type ApolloDriverConfig } from '@nestjs/apollo';
import { type BeforeApplicationShutdown, Inject, Injectable } from '@nestjs/common';
import type { Disposable } from 'graphql-ws';
import { LibraryRoutes } from '../../app/library-routes.js';
import { Requests } from '../../app/requests.js';
import { Authenticator } from '../../auth/authenticator.js';
import { Admission } from '../server/admit-requests.js';
import { serveSockets } from './serve-sockets.js';

/** Nest's driver, with `/graphql` among the library's routes, where no controller can hide it. */
@Injectable()
export class SubgraphDriver extends ApolloFederationDriver implements BeforeApplicationShutdown {
  @Inject(LibraryRoutes) private readonly routes!: LibraryRoutes;
  @Inject(Requests) private readonly requests!: Requests;
  @Inject(Authenticator) private readonly authenticator!: Authenticator;
  @Inject(Admission) private readonly admission!: Admission;
  private sockets?: Disposable;

  override async start(options: ApolloDriverConfig): Promise<void> {
    await super.start(options);
    const server = this.instance as unknown as Parameters<typeof expressMiddleware>[0];
    const { context } = options as Required<ExpressMiddlewareOptions<object>>;
    this.routes.add(
      'all',
      '/graphql',
      expressMiddleware(server, { context }),
      this.admission.readAhead,
    );
    const http = this.httpAdapterHost.httpAdapter.getHttpServer() as Server;
    this.sockets = serveSockets(http, options, this.authenticator, this.requests);
  }

  /** The HTTP server would wait for them. */
  async beforeApplicationShutdown(): Promise<void> {
    await this.sockets?.dispose();
  }
}
