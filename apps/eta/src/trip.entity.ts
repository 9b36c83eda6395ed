import { coordinates, stopProgress } from '@app/contracts';
import { isoDate } from '@app/platform/topic';
import { Column, Entity, PrimaryColumn, type ValueTransformer } from 'typeorm';
import { z } from 'zod';

const stop = stopProgress.extend(coordinates);
const position = z.object({ ...coordinates, recordedAt: isoDate });

export type TripStop = z.output<typeof stop>;
export type TripPosition = z.output<typeof position>;

/** JSON has no dates, so a schema turns them back from text. */
const parsedBy = (schema: z.ZodType): ValueTransformer => ({
  to: (value: unknown) => value,
  from: (value: unknown) => schema.parse(value),
});

/** This service's view of a transport. One row, so that one lock covers all of it. */
@Entity('trip')
export class Trip {
  @PrimaryColumn('uuid', { name: 'transport_id' })
  transportId!: string;

  @Column('jsonb', { transformer: parsedBy(z.array(stop)) })
  stops!: TripStop[];

  @Column('jsonb', {
    name: 'last_position',
    nullable: true,
    transformer: parsedBy(position.nullable()),
  })
  lastPosition!: TripPosition | null;

  @Column('boolean')
  cancelled!: boolean;

  /** The revision of the last `progress` message. */
  @Column('integer')
  revision!: number;

  /** How many checks for silence have run since the last position. Null if none was ever set. */
  @Column('integer', { name: 'quiet_checks', nullable: true })
  quietChecks!: number | null;
}
