import { TransportStatus } from '@app/contracts';
import { type RequestContext, rowLoader } from '@app/platform/graphql';
import { Context, Directive, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { Transport } from './transport.model.js';
import { Trip } from './trip.entity.js';
import { stopsAhead } from './trip.js';

const tripOfTransport = rowLoader(Trip, 'transportId');

@Resolver(() => Transport)
export class EtaResolver {
  @ResolveField(() => Date, {
    nullable: true,
    description:
      'The expected arrival at the last stop. Null before the first position, and once finished.',
  })
  @Directive('@requires(fields: "status")')
  async eta(
    @Parent() { id, status }: Transport,
    @Context() context: RequestContext,
  ): Promise<Date | null> {
    // This service hears of a cancellation later than a subscriber, who then gets no further event.
    if (status === TransportStatus.CANCELLED) return null;
    const trip = await tripOfTransport.load(context, id);
    return trip && (stopsAhead(trip).at(-1)?.eta ?? null);
  }
}
