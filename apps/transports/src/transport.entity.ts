import { TRANSPORT_STATUS_TYPE, TransportStatus } from '@app/contracts';
import { Directive, Field, ID, ObjectType, registerEnumType } from '@nestjs/graphql';
import { Column, Entity, Index, PrimaryColumn } from 'typeorm';

registerEnumType(TransportStatus, TRANSPORT_STATUS_TYPE);

@ObjectType({ description: 'One journey of one vehicle through its stops.' })
@Directive('@key(fields: "id")')
@Entity('transport')
@Index('transport_by_age', ['createdAt', 'id'])
@Index('transport_by_status', ['status', 'createdAt', 'id'])
@Index('transport_unfinished', ['vehicleId'], { unique: true, where: 'finished_at IS NULL' })
export class Transport {
  /** Derived from the reference, so the primary key keeps both unique. */
  @Field(() => ID, { description: 'A UUID, which follows from the reference.' })
  @PrimaryColumn('uuid')
  id!: string;

  @Field({ description: 'Your own name for the transport, such as an order number.' })
  @Column('text')
  reference!: string;

  @Field(() => ID, { description: 'The vehicle, as its device names it.' })
  @Column('text', { name: 'vehicle_id' })
  vehicleId!: string;

  @Field(() => TransportStatus, { description: 'How far it has come.' })
  @Column('text')
  status!: TransportStatus;

  @Field({
    description:
      'Whether the vehicle has sent nothing for too long: 36 hours, unless the operator has set another time. False again at its next point, and once finished.',
  })
  @Column('boolean', { default: false })
  silent!: boolean;

  @Column('timestamptz', { name: 'created_at', default: () => 'now()' })
  createdAt!: Date;

  @Column('timestamptz', { name: 'finished_at', nullable: true })
  finishedAt!: Date | null;

  /** The revision of the last `progress` message applied. */
  @Column('integer', { name: 'progress_revision', default: 0 })
  progressRevision!: number;
}
