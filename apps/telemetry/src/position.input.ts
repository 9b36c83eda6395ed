import { coordinates, inputTime, vehicleId } from '@app/contracts';
import { Field, Float, ID, InputType } from '@nestjs/graphql';
import { z } from 'zod';

@InputType({
  description:
    'A point from a vehicle. Of those with the same vehicle and time, the first is kept.',
})
export class PositionInput {
  @Field(() => ID, { description: 'The vehicle as its plan names it, in 1 to 100 characters.' })
  vehicleId!: string;

  @Field(() => Float, { description: 'Latitude in degrees (WGS 84), from -90 to 90.' })
  lat!: number;

  @Field(() => Float, { description: 'Longitude in degrees (WGS 84), from -180 to 180.' })
  lon!: number;

  @Field(() => Date, { description: 'When the vehicle was there, in the years 2000 to 2099.' })
  recordedAt!: Date;
}

export const positionsSchema: z.ZodType<PositionInput[]> = z
  .array(z.object({ vehicleId, ...coordinates, recordedAt: inputTime }))
  .max(1000);
