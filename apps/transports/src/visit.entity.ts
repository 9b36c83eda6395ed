import { Column, Entity, ForeignKey, PrimaryColumn } from 'typeorm';
import { Transport } from './transport.entity.js';

/** What `eta` last reported about a stop. There is none before the first report. */
@Entity('visit')
export class Visit {
  @PrimaryColumn('uuid', { name: 'transport_id' })
  @ForeignKey(() => Transport, { name: 'visit_transport', onDelete: 'CASCADE' })
  transportId!: string;

  /** The index of its stop. */
  @PrimaryColumn('integer')
  index!: number;

  @Column('timestamptz', { name: 'arrived_at', nullable: true })
  arrivedAt!: Date | null;

  @Column('timestamptz', { name: 'departed_at', nullable: true })
  departedAt!: Date | null;

  @Column('timestamptz', { nullable: true })
  eta!: Date | null;
}
