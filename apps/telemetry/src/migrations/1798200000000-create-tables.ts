import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateTables1798200000000 implements MigrationInterface {
  readonly name = 'CreateTables1798200000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE vehicle (id text PRIMARY KEY);

      CREATE TABLE assignment (
        transport_id uuid PRIMARY KEY,
        vehicle_id text NOT NULL,
        created_at timestamptz NOT NULL,
        opens_at timestamptz NOT NULL,
        closes_at timestamptz
      );
      CREATE INDEX assignment_by_vehicle ON assignment (vehicle_id, created_at);

      CREATE TABLE position (
        vehicle_id text NOT NULL,
        lat double precision NOT NULL,
        lon double precision NOT NULL,
        recorded_at timestamptz NOT NULL,
        transport_id uuid,
        received_at timestamptz NOT NULL DEFAULT now(),
        serial bigserial,
        PRIMARY KEY (vehicle_id, recorded_at)
      );
      CREATE INDEX position_by_transport ON position (transport_id, recorded_at)
        WHERE transport_id IS NOT NULL;
      CREATE INDEX position_unmatched ON position (vehicle_id, recorded_at)
        WHERE transport_id IS NULL;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE position, assignment, vehicle');
  }
}
