import { TransportStatus } from '@app/contracts';
import { Scopes } from '@app/platform/auth';
import {
  Changes,
  Connection,
  Lookahead,
  type Page,
  PageArgs,
  paginate,
  type RequestContext,
  validate,
} from '@app/platform/graphql';
import {
  Args,
  Context,
  ID,
  Mutation,
  ObjectType,
  Parent,
  Query,
  ResolveField,
  Resolver,
  ResolveReference,
  Subscription,
} from '@nestjs/graphql';
import { z } from 'zod';
import { PlanTransportInput, planTransportSchema } from './plan-transport.input.js';
import { Stop } from './stop.entity.js';
import { Transport } from './transport.entity.js';
import { stopsOfTransport, transportById, visitsOfTransport } from './transports.loaders.js';
import { TransportsService } from './transports.service.js';

@ObjectType()
class TransportConnection extends Connection(Transport) {}

@Resolver(() => Transport)
export class TransportsResolver {
  constructor(
    private readonly service: TransportsService,
    private readonly changes: Changes,
  ) {}

  // Three levels of the query, three tables, and one round trip's wait.
  @Query(() => Transport, { nullable: true })
  @Lookahead('id', {
    stops: stopsOfTransport,
    'stops.arrivedAt': visitsOfTransport,
    'stops.departedAt': visitsOfTransport,
    'stops.eta': visitsOfTransport,
  })
  transport(
    @Args('id', { type: () => ID }) id: string,
    @Context() context: RequestContext,
  ): Promise<Transport | null> {
    return transportById.load(context, id);
  }

  @Query(() => TransportConnection, { description: 'Newest first.' })
  transports(
    @Args() page: PageArgs,
    @Args('status', { type: () => TransportStatus, nullable: true }) status: TransportStatus | null,
    @Context() { db }: RequestContext,
  ): Promise<Page<Transport>> {
    const where = status ? { status } : {};
    return paginate(db, Transport, page, {
      where,
      orderBy: ['createdAt', 'id'],
      direction: 'DESC',
    });
  }

  @Mutation(() => Transport, { description: 'Repeating a plan returns the same transport.' })
  @Scopes('transports:write')
  planTransport(
    @Args('input', validate(planTransportSchema)) input: PlanTransportInput,
  ): Promise<Transport> {
    return this.service.plan(input);
  }

  @Mutation(() => Transport)
  @Scopes('transports:write')
  cancelTransport(
    @Args('id', { type: () => ID }, validate(z.guid())) id: string,
  ): Promise<Transport> {
    return this.service.cancel(id);
  }

  @Subscription(() => Transport, {
    description: 'At once, and after each change of status, arrival, departure or ETA.',
  })
  transportUpdated(@Args('id', { type: () => ID }) id: string): AsyncIterable<Transport> {
    return this.changes.watch(Transport, id);
  }

  @ResolveReference()
  resolveReference(
    @Parent() { id }: { id: string },
    @Context() context: RequestContext,
  ): Promise<Transport | null> {
    return transportById.load(context, id);
  }

  @ResolveField(() => [Stop])
  @Lookahead('id', {
    arrivedAt: visitsOfTransport,
    departedAt: visitsOfTransport,
    eta: visitsOfTransport,
  })
  stops(@Parent() { id }: Transport, @Context() context: RequestContext): Promise<Stop[]> {
    return stopsOfTransport.load(context, id);
  }
}
