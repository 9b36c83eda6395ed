import { Column, Entity, Index, PrimaryColumn } from 'typeorm';

/** The window of time in which a vehicle's points belong to a transport. */
@Entity('assignment')
@Index('assignment_by_vehicle', ['vehicleId', 'createdAt'])
export class Assignment {
  @PrimaryColumn('uuid', { name: 'transport_id' })
  transportId!: string;

  @Column('text', { name: 'vehicle_id' })
  vehicleId!: string;

  /** When the transport was planned. Where windows overlap, the latest wins. */
  @Column('timestamptz', { name: 'created_at' })
  createdAt!: Date;

  @Column('timestamptz', { name: 'opens_at' })
  opensAt!: Date;

  /** When the last stop is planned. Null for a transport that was stored before this column. */
  @Column('timestamptz', { name: 'due_at', nullable: true })
  dueAt!: Date | null;

  @Column('timestamptz', { name: 'closes_at', nullable: true })
  closesAt!: Date | null;
}
