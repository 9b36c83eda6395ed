import { TransportStatus } from '@app/contracts';
import { Directive, Field, ID, ObjectType, registerEnumType } from '@nestjs/graphql';
import { Column, Entity, Index, PrimaryColumn } from 'typeorm';

registerEnumType(TransportStatus, { name: 'TransportStatus' });

@ObjectType()
@Directive('@key(fields: "id")')
@Entity('transport')
@Index('transport_by_age', ['createdAt', 'id'])
@Index('transport_by_status', ['status', 'createdAt', 'id'])
@Index('transport_unfinished', ['vehicleId'], { unique: true, where: 'finished_at IS NULL' })
export class Transport {
  /** Derived from the reference, so the primary key keeps both unique. */
  @Field(() => ID)
  @PrimaryColumn('uuid')
  id!: string;

  @Field({ description: 'Your own name for the transport, such as an order number.' })
  @Column('text')
  reference!: string;

  @Field(() => ID)
  @Column('text', { name: 'vehicle_id' })
  vehicleId!: string;

  @Field(() => TransportStatus)
  @Column('text')
  status!: TransportStatus;

  @Column('timestamptz', { name: 'created_at', default: () => 'now()' })
  createdAt!: Date;

  @Column('timestamptz', { name: 'finished_at', nullable: true })
  finishedAt!: Date | null;

  /** The revision of the last `progress` message applied. */
  @Column('integer', { name: 'progress_revision', default: 0 })
  progressRevision!: number;
}
