import { coordinates, inputTime, vehicleId } from '@app/contracts';
import { Field, Float, ID, InputType } from '@nestjs/graphql';
import { z } from 'zod';

@InputType()
export class PositionInput {
  @Field(() => ID)
  vehicleId!: string;

  @Field(() => Float)
  lat!: number;

  @Field(() => Float)
  lon!: number;

  @Field(() => Date)
  recordedAt!: Date;
}

export const positionsSchema: z.ZodType<PositionInput[]> = z
  .array(z.object({ vehicleId, ...coordinates, recordedAt: inputTime }))
  .max(1000);
