import { coordinates, inputTime, label, vehicleId } from '@app/contracts';
import { Field, Float, ID, InputType } from '@nestjs/graphql';
import { z } from 'zod';

@InputType({ description: 'A place to visit, and when.' })
export class StopInput {
  @Field({ description: 'What to call the place, in 1 to 200 characters.' })
  name!: string;

  @Field(() => Float, { description: 'Latitude in degrees (WGS 84), from -90 to 90.' })
  lat!: number;

  @Field(() => Float, { description: 'Longitude in degrees (WGS 84), from -180 to 180.' })
  lon!: number;

  @Field(() => Date, {
    description: 'When to arrive, in the years 2000 to 2099. Not before the previous stop.',
  })
  plannedAt!: Date;
}

@InputType({ description: 'The plan of a transport. It cannot be changed afterwards.' })
export class PlanTransportInput {
  @Field({
    description: 'Your own unique name for it, such as an order number, in 1 to 200 characters.',
  })
  reference!: string;

  @Field(() => ID, {
    description:
      'The vehicle as its device names it, in 1 to 100 characters. It must have no unfinished transport.',
  })
  vehicleId!: string;

  @Field(() => [StopInput], {
    description: 'In the order of visiting. At least 2, and at most 100.',
  })
  stops!: StopInput[];
}

export const planTransportSchema: z.ZodType<PlanTransportInput> = z.object({
  reference: label,
  vehicleId,
  stops: z
    .array(z.object({ name: label, ...coordinates, plannedAt: inputTime }))
    .min(2)
    .max(100)
    .superRefine((stops, context) => {
      for (const [index, { plannedAt }] of stops.entries()) {
        const previous = stops[index - 1]?.plannedAt;
        if (!previous || plannedAt >= previous) continue;
        const message = `Must not be before the previous stop, at ${previous.toISOString()}`;
        context.addIssue({ code: 'custom', path: [index, 'plannedAt'], message });
      }
    }),
});
