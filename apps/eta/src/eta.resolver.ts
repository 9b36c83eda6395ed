import { type RequestContext, rowLoader } from '@app/platform/graphql';
import { Context, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { Transport } from './transport.model.js';
import { Trip } from './trip.entity.js';
import { stopsAhead } from './trip.js';

const tripOfTransport = rowLoader(Trip, 'transportId');

@Resolver(() => Transport)
export class EtaResolver {
  @ResolveField(() => Date, {
    nullable: true,
    description: 'At the last stop. Null before the first position, and once finished.',
  })
  async eta(@Parent() { id }: Transport, @Context() context: RequestContext): Promise<Date | null> {
    const trip = await tripOfTransport.load(context, id);
    return trip && (stopsAhead(trip).at(-1)?.eta ?? null);
  }
}
