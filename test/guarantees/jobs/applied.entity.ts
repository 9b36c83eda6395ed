import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

/** The table that `apply` writes to, for tests that need a repository. */
@Entity('applied')
export class Applied {
  @PrimaryGeneratedColumn() seq: number;
  @Column('text') key: string;
  @Column('int') n: number;
}
