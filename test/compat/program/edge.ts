// An app with no database, built from the parts that the gateway is built from.
import { AppBaseModule, Health, Metrics } from '@app/platform/app';
import { Authenticator, AuthModule, CurrentCaller, Scopes, type Caller } from '@app/platform/auth';
import {
  admitRequests,
  ApiError,
  authenticateSocket,
  callerOf,
  createSocketServer,
  credentialsOf,
  formatError,
  parseDatesStrictly,
} from '@app/platform/graphql/server';
import { Controller, Get, Module, Post, Req, type MiddlewareConsumer } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { Request } from 'express';
import { buildSchema, graphql } from 'graphql';
import { useServer } from 'graphql-ws/use/ws';
import type { Server } from 'node:http';

const schema = parseDatesStrictly(
  buildSchema('scalar DateTime type Query { year(of: DateTime!): Int, who: String, no: Int }'),
  'date',
);

/** What the app has seen, for the tour to check. */
export const edge: { server?: Server; sockets: unknown[] } = { sockets: [] };

@Controller()
class EdgeController {
  constructor(private readonly metrics: Metrics) {}

  @Get('me')
  @Scopes('read')
  me(@CurrentCaller() caller: Caller): object {
    this.metrics.counter('visits_total', 'Visits', ['who']).inc({ who: caller.subject });
    return { subject: caller.subject, writes: caller.hasScope('write'), iss: caller.claims.iss };
  }

  @Post('ask')
  async ask(@Req() request: Request): Promise<object> {
    const rootValue = {
      year: ({ of }: { of: Date }) => of.getUTCFullYear(),
      who: () => callerOf(request).subject,
      no: () => Promise.reject(new ApiError('CONFLICT', 'No')),
    };
    const { query } = request.body as { query: string };
    const { data, errors = [] } = await graphql({ schema, rootValue, source: query });
    return { data, codes: errors.map((it) => formatError(it.toJSON(), it).extensions?.code) };
  }
}

@Module({
  imports: [AppBaseModule.forRoot({ name: 'edge' }), AuthModule],
  controllers: [EdgeController],
})
export class EdgeModule {
  constructor(
    private readonly authenticator: Authenticator,
    private readonly host: HttpAdapterHost,
    health: Health,
    metrics: Metrics,
  ) {
    health.register('mood', { critical: false, check: () => 'gloomy' });
    metrics.gauge('level', 'Level').set(3);
    metrics.timer('wait_seconds', 'Wait').observe(1);
    metrics.collected('depth', 'Depth', ['of'], (gauge) => gauge.set({ of: 'well' }, 7));
  }

  configure(consumer: MiddlewareConsumer): void {
    consumer.apply(admitRequests(this.authenticator, 10_000)).forRoutes('ask');
  }

  onModuleInit(): void {
    const sockets = createSocketServer(this.authenticator, 10_000);
    useServer(
      {
        schema,
        onConnect: async (connection) => {
          const caller = await authenticateSocket(this.authenticator, connection);
          edge.sockets.push([caller?.subject, credentialsOf(connection).authorization]);
        },
      },
      sockets,
    );
    edge.server = this.host.httpAdapter.getHttpServer() as Server;
    edge.server.on('upgrade', (request, socket, head) =>
      sockets.handleUpgrade(request, socket, head, (it) => sockets.emit('connection', it, request)),
    );
  }
}
