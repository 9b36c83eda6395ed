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

  @Mutation(() => Int, { description: 'Accepts up to 1000 points, all or none, and counts them.' })
  @Scopes('positions:write')
  async reportPositions(
    @Args('input', { type: () => [PositionInput] }, validate(positionsSchema))
    input: PositionInput[],
  ): Promise<number> {
    await this.telemetry.report(input);
    return input.length;
  }

  @ResolveField(() => Position, { nullable: true, description: 'The point recorded last.' })
  async lastPosition(
    @Parent() { id }: Transport,
    @Context() context: RequestContext,
  ): Promise<Position | null> {
    const [position] = await lastPositions.load(context, id, { last: 1 });
    return position ?? null;
  }

  @ResolveField(() => [Position], { nullable: true, description: 'Oldest first; at most 1000.' })
  positions(
    @Parent() { id }: Transport,
    @Args('last', { type: () => Int, nullable: true, defaultValue: DEFAULT_LAST })
    last: number | null,
    @Context() context: RequestContext,
  ): Promise<Position[]> {
    return lastPositions.load(context, id, { last: last ?? DEFAULT_LAST });
  }

  @ResolveField(() => Int, { nullable: true })
  async positionCount(
    @Parent() { id }: Transport,
    @Context() context: RequestContext,
  ): Promise<number> {
    return (await positionCounts.load(context, id)) ?? 0;
  }
}
