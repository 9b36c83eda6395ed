import { Field, Float, ObjectType } from '@nestjs/graphql';
import { Column, Entity, ForeignKey, PrimaryColumn } from 'typeorm';
import { Transport } from './transport.entity.js';

/** A stop as it was planned. It never changes; what happens there is its Visit. */
@ObjectType({ description: 'A place that a transport visits.' })
@Entity('stop')
export class Stop {
  @PrimaryColumn('uuid', { name: 'transport_id' })
  @ForeignKey(() => Transport, { name: 'stop_transport', onDelete: 'CASCADE' })
  transportId!: string;

  /** Its place in the plan, from 0. */
  @PrimaryColumn('integer')
  index!: number;

  @Field({ description: 'What the plan calls the place.' })
  @Column('text')
  name!: string;

  @Field(() => Float, { description: 'Latitude in degrees (WGS 84), from -90 to 90.' })
  @Column('double precision')
  lat!: number;

  @Field(() => Float, { description: 'Longitude in degrees (WGS 84), from -180 to 180.' })
  @Column('double precision')
  lon!: number;

  @Field(() => Date, { description: 'When the vehicle is planned to arrive.' })
  @Column('timestamptz', { name: 'planned_at' })
  plannedAt!: Date;
}
