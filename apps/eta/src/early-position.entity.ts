import { Column, Entity, Index, PrimaryGeneratedColumn } from 'typeorm';

/** A position that came before its plan, and waits here for it. */
@Entity('early_position')
export class EarlyPosition {
  /** Keeps the order of receipt, which decides whether a position is late. */
  @PrimaryGeneratedColumn('increment', { type: 'bigint' })
  id!: string;

  @Index('early_position_by_transport')
  @Column('uuid', { name: 'transport_id' })
  transportId!: string;

  @Column('double precision')
  lat!: number;

  @Column('double precision')
  lon!: number;

  @Column('timestamptz', { name: 'recorded_at' })
  recordedAt!: Date;
}
