import { Field, Float, ObjectType } from '@nestjs/graphql';
import { Column, Entity, Generated, Index, PrimaryColumn } from 'typeorm';

@ObjectType({ description: 'Where a vehicle was at one moment.' })
@Entity('position')
@Index('position_by_transport', ['transportId', 'recordedAt'], {
  where: 'transport_id IS NOT NULL',
})
@Index('position_unmatched', ['vehicleId', 'recordedAt'], { where: 'transport_id IS NULL' })
export class Position {
  @PrimaryColumn('text', { name: 'vehicle_id' })
  vehicleId!: string;

  @Field(() => Float, { description: 'Latitude in degrees (WGS 84), from -90 to 90.' })
  @Column('double precision')
  lat!: number;

  @Field(() => Float, { description: 'Longitude in degrees (WGS 84), from -180 to 180.' })
  @Column('double precision')
  lon!: number;

  @Field(() => Date, { description: "When the vehicle was there, by its device's clock." })
  @PrimaryColumn('timestamptz', { name: 'recorded_at' })
  recordedAt!: Date;

  /** Null while no plan's window holds the point. */
  @Column('uuid', { name: 'transport_id', nullable: true })
  transportId!: string | null;

  @Column('timestamptz', { name: 'received_at', default: () => 'now()' })
  receivedAt!: Date;

  /** Keeps the order of receipt, which decides whether a point is late. */
  @Generated('increment')
  @Column('bigint')
  serial!: string;
}
