import { coordinates, inputTime, label, vehicleId } from '@app/contracts';
import { Field, Float, ID, InputType } from '@nestjs/graphql';
import { z } from 'zod';

@InputType()
export class StopInput {
  @Field()
  name!: string;

  @Field(() => Float)
  lat!: number;

  @Field(() => Float)
  lon!: number;

  @Field(() => Date)
  plannedAt!: Date;
}

@InputType()
export class PlanTransportInput {
  @Field()
  reference!: string;

  @Field(() => ID)
  vehicleId!: string;

  @Field(() => [StopInput], { description: 'From 2 to 100, in the order of visiting.' })
  stops!: StopInput[];
}

export const planTransportSchema: z.ZodType<PlanTransportInput> = z.object({
  reference: label,
  vehicleId,
  stops: z
    .array(z.object({ name: label, ...coordinates, plannedAt: inputTime }))
    .min(2)
    .max(100),
});
