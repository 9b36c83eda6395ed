import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateTables1798200000000 implements MigrationInterface {
  readonly name = 'CreateTables1798200000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE trip (
        transport_id uuid PRIMARY KEY,
        stops jsonb NOT NULL,
        last_position jsonb,
        cancelled boolean NOT NULL,
        revision integer NOT NULL
      );

      CREATE TABLE early_position (
        id bigserial PRIMARY KEY,
        transport_id uuid NOT NULL,
        lat double precision NOT NULL,
        lon double precision NOT NULL,
        recorded_at timestamptz NOT NULL
      );
      CREATE INDEX early_position_by_transport ON early_position (transport_id);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE early_position, trip');
  }
}
