import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateTables1798200000000 implements MigrationInterface {
  readonly name = 'CreateTables1798200000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE transport (
        id uuid PRIMARY KEY,
        reference text NOT NULL,
        vehicle_id text NOT NULL,
        status text NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        finished_at timestamptz,
        progress_revision integer NOT NULL DEFAULT 0
      );
      CREATE INDEX transport_by_age ON transport (created_at, id);
      CREATE INDEX transport_by_status ON transport (status, created_at, id);
      CREATE UNIQUE INDEX transport_unfinished ON transport (vehicle_id) WHERE finished_at IS NULL;

      CREATE TABLE stop (
        transport_id uuid CONSTRAINT stop_transport REFERENCES transport ON DELETE CASCADE,
        index integer,
        name text NOT NULL,
        lat double precision NOT NULL,
        lon double precision NOT NULL,
        planned_at timestamptz NOT NULL,
        PRIMARY KEY (transport_id, index)
      );

      CREATE TABLE visit (
        transport_id uuid CONSTRAINT visit_transport REFERENCES transport ON DELETE CASCADE,
        index integer,
        arrived_at timestamptz,
        departed_at timestamptz,
        eta timestamptz,
        PRIMARY KEY (transport_id, index)
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE visit, stop, transport');
  }
}
