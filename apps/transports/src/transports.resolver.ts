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
import { Idempotent } from '@app/platform/service';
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
import { transportIdOf } from './transport.js';
import { stopsOfTransport, transportById, visitsOfTransport } from './transports.loaders.js';
import { TransportsService } from './transports.service.js';

@ObjectType({ description: 'A page of transports.' })
class TransportConnection extends Connection(Transport) {}

const ID_ARGUMENT = {
  type: () => ID,
  description: "The transport's `id`, and not its `reference`.",
};
const validId = validate(
  z.guid('Must be a UUID. For a reference, get the id from transportByReference'),
);

@Resolver(() => Transport)
export class TransportsResolver {
  constructor(
    private readonly service: TransportsService,
    private readonly changes: Changes,
  ) {}

  // Three levels of the query, three tables, and one round trip's wait.
  @Query(() => Transport, {
    nullable: true,
    description:
      'The transport with this id, or null. For a reference, use `transportByReference`.',
  })
  @Lookahead('id', {
    stops: stopsOfTransport,
    'stops.arrivedAt': visitsOfTransport,
    'stops.departedAt': visitsOfTransport,
    'stops.eta': visitsOfTransport,
  })
  transport(
    @Args('id', ID_ARGUMENT, validId) id: string,
    @Context() context: RequestContext,
  ): Promise<Transport | null> {
    return transportById.load(context, id);
  }

  @Query(() => Transport, {
    nullable: true,
    description: 'The transport with this reference, or null.',
  })
  transportByReference(
    @Args('reference', { description: 'Exactly as it was given to `planTransport`.' })
    reference: string,
    @Context() context: RequestContext,
  ): Promise<Transport | null> {
    return transportById.load(context, transportIdOf(reference));
  }

  @Query(() => TransportConnection, {
    nullable: true,
    description: 'A page of transports, the newest first.',
  })
  transports(
    @Args() page: PageArgs,
    @Args('status', {
      type: () => TransportStatus,
      nullable: true,
      description: 'Lists only those with this status.',
    })
    status: TransportStatus | null,
    @Context() { db }: RequestContext,
  ): Promise<Page<Transport>> {
    const where = status ? { status } : {};
    return paginate(db, Transport, page, {
      where,
      orderBy: ['createdAt', 'id'],
      direction: 'DESC',
    });
  }

  @Mutation(() => Transport, {
    nullable: true,
    description:
      'Plans a transport. Repeating a plan returns the same one. A reference that has another plan, or a busy vehicle, is a `CONFLICT`. Needs the scope `transports:write`.',
  })
  @Scopes('transports:write')
  @Idempotent()
  planTransport(
    @Args('input', { description: 'The vehicle and its stops.' }, validate(planTransportSchema))
    input: PlanTransportInput,
  ): Promise<Transport> {
    return this.service.plan(input);
  }

  @Mutation(() => Transport, {
    nullable: true,
    description:
      'Cancels a transport and frees its vehicle. It can be repeated. A completed transport is a `CONFLICT`. Needs the scope `transports:write`.',
  })
  @Scopes('transports:write')
  cancelTransport(@Args('id', ID_ARGUMENT, validId) id: string): Promise<Transport> {
    return this.service.cancel(id);
  }

  @Subscription(() => Transport, {
    description:
      'The transport as it stands, or as soon as it is planned, and again after each change of status, arrival, departure, ETA or silence.',
  })
  transportUpdated(@Args('id', ID_ARGUMENT, validId) id: string): AsyncIterable<Transport> {
    return this.changes.watch(Transport, id);
  }

  @ResolveReference()
  resolveReference(
    @Parent() { id }: { id: string },
    @Context() context: RequestContext,
  ): Promise<Transport | null> {
    return transportById.load(context, id);
  }

  @ResolveField(() => [Stop], { description: 'From 2 to 100, in the order of visiting.' })
  @Lookahead('id', {
    arrivedAt: visitsOfTransport,
    departedAt: visitsOfTransport,
    eta: visitsOfTransport,
  })
  stops(@Parent() { id }: Transport, @Context() context: RequestContext): Promise<Stop[]> {
    return stopsOfTransport.load(context, id);
  }
}
