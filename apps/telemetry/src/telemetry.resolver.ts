import { Scopes } from '@app/platform/auth';
import { type RequestContext, validate } from '@app/platform/graphql';
import { Args, Context, Int, Mutation, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { Position } from './position.entity.js';
import { PositionInput, positionsSchema } from './position.input.js';
import { lastPositions, positionCounts } from './telemetry.loaders.js';
import { TelemetryService } from './telemetry.service.js';
import { Transport } from './transport.model.js';

const DEFAULT_LAST = 100;

@Resolver(() => Transport)
export class TelemetryResolver {
  constructor(private readonly telemetry: TelemetryService) {}

  @Mutation(() => Int, {
    nullable: true,
    description:
      'Accepts points, all or none, and returns how many. They show a moment later. Needs the scope `positions:write`.',
  })
  @Scopes('positions:write')
  async reportPositions(
    @Args(
      'input',
      { type: () => [PositionInput], description: 'Points of any vehicles. At most 1000.' },
      validate(positionsSchema),
    )
    input: PositionInput[],
  ): Promise<number> {
    await this.telemetry.report(input);
    return input.length;
  }

  @ResolveField(() => Position, {
    nullable: true,
    description: 'The point recorded last. Null before the first.',
  })
  async lastPosition(
    @Parent() { id }: Transport,
    @Context() context: RequestContext,
  ): Promise<Position | null> {
    const [position] = await lastPositions.load(context, id, { last: 1 });
    return position ?? null;
  }

  @ResolveField(() => [Position], {
    nullable: true,
    description: 'The points recorded last, oldest first.',
  })
  positions(
    @Parent() { id }: Transport,
    @Args('last', {
      type: () => Int,
      nullable: true,
      defaultValue: DEFAULT_LAST,
      description: 'How many points to return. At most 1000.',
    })
    last: number | null,
    @Context() context: RequestContext,
  ): Promise<Position[]> {
    return lastPositions.load(context, id, { last: last ?? DEFAULT_LAST });
  }

  @ResolveField(() => Int, {
    nullable: true,
    description: 'How many points belong to the transport, late ones included.',
  })
  async positionCount(
    @Parent() { id }: Transport,
    @Context() context: RequestContext,
  ): Promise<number> {
    return (await positionCounts.load(context, id)) ?? 0;
  }
}
