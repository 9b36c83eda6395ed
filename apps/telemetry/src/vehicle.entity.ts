import { Entity, PrimaryColumn } from 'typeorm';

/** The row that a plan and a point both lock before they look for each other. */
@Entity('vehicle')
export class Vehicle {
  @PrimaryColumn('text')
  id!: string;
}
