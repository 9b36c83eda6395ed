import {
  Column,
  Entity,
  PrimaryColumn,
  PrimaryGeneratedColumn,
  type MigrationInterface,
  type QueryRunner,
} from 'typeorm';

/** The catalog's own, and the search service's copy. */
@Entity()
export class Product {
  @PrimaryColumn('text') sku!: string;
  @Column('text') name!: string;
  @Column('int') cents!: number;
}

/** No constraint stops a line from being written twice. */
@Entity()
export class PriceLine {
  @PrimaryGeneratedColumn() id!: number;
  @Column('text') listId!: string;
  @Column('text') sku!: string;
  @Column('int') cents!: number;
}

export class CreateTables1799000000000 implements MigrationInterface {
  readonly name = 'CreateTables1799000000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE product (sku text PRIMARY KEY, name text NOT NULL, cents int NOT NULL);
      CREATE TABLE price_line (id serial PRIMARY KEY, "listId" text, sku text, cents int)`);
  }

  async down(): Promise<void> {}
}
