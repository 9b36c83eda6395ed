import { Field, Float, ObjectType } from '@nestjs/graphql';
import { Column, Entity, Generated, Index, PrimaryColumn } from 'typeorm';

@ObjectType()
@Entity('position')
@Index('position_by_transport', ['transportId', 'recordedAt'], {
  where: 'transport_id IS NOT NULL',
})
@Index('position_unmatched', ['vehicleId', 'recordedAt'], { where: 'transport_id IS NULL' })
export class Position {
  @PrimaryColumn('text', { name: 'vehicle_id' })
  vehicleId!: string;

  @Field(() => Float)
  @Column('double precision')
  lat!: number;

  @Field(() => Float)
  @Column('double precision')
  lon!: number;

  @Field(() => Date)
  @PrimaryColumn('timestamptz', { name: 'recorded_at' })
  recordedAt!: Date;

  /** Null until a plan's window holds the point; never changed afterwards. */
  @Column('uuid', { name: 'transport_id', nullable: true })
  transportId!: string | null;

  @Column('timestamptz', { name: 'received_at', default: () => 'now()' })
  receivedAt!: Date;

  /** Keeps the order of receipt, which decides whether a point is late. */
  @Generated('increment')
  @Column('bigint')
  serial!: string;
}
