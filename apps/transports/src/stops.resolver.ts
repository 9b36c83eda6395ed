import type { RequestContext } from '@app/platform/graphql';
import { Context, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { Stop } from './stop.entity.js';
import { visitsOfTransport } from './transports.loaders.js';
import type { Visit } from './visit.entity.js';

@Resolver(() => Stop)
export class StopsResolver {
  @ResolveField(() => Date, {
    nullable: true,
    description:
      'When the vehicle first came within 500 m, with this as its next stop. Null until then.',
  })
  async arrivedAt(@Parent() stop: Stop, @Context() context: RequestContext): Promise<Date | null> {
    return (await visitOf(stop, context))?.arrivedAt ?? null;
  }

  @ResolveField(() => Date, {
    nullable: true,
    description:
      'When the vehicle was first beyond 500 m again. Null until then, and for the last stop.',
  })
  async departedAt(@Parent() stop: Stop, @Context() context: RequestContext): Promise<Date | null> {
    return (await visitOf(stop, context))?.departedAt ?? null;
  }

  @ResolveField(() => Date, {
    nullable: true,
    description:
      'The expected arrival. Null before the first position, and after the arrival or a cancellation.',
  })
  async eta(@Parent() stop: Stop, @Context() context: RequestContext): Promise<Date | null> {
    return (await visitOf(stop, context))?.eta ?? null;
  }
}

async function visitOf(stop: Stop, context: RequestContext): Promise<Visit | undefined> {
  return (await visitsOfTransport.load(context, stop.transportId))[stop.index];
}
