import { Field, Float, ObjectType } from '@nestjs/graphql';
import { Column, Entity, ForeignKey, PrimaryColumn } from 'typeorm';
import { Transport } from './transport.entity.js';

/** A stop as it was planned. It never changes; what happens there is its Visit. */
@ObjectType()
@Entity('stop')
export class Stop {
  @PrimaryColumn('uuid', { name: 'transport_id' })
  @ForeignKey(() => Transport, { name: 'stop_transport', onDelete: 'CASCADE' })
  transportId!: string;

  /** Its place in the plan, from 0. */
  @PrimaryColumn('integer')
  index!: number;

  @Field()
  @Column('text')
  name!: string;

  @Field(() => Float)
  @Column('double precision')
  lat!: number;

  @Field(() => Float)
  @Column('double precision')
  lon!: number;

  @Field(() => Date)
  @Column('timestamptz', { name: 'planned_at' })
  plannedAt!: Date;
}
