import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateRequests1799000010000 implements MigrationInterface {
  readonly name = 'CreateRequests1799000010000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE waybill.request (
        id bytea PRIMARY KEY,
        input bytea NOT NULL,
        attempt uuid NOT NULL,
        stored_at timestamptz NOT NULL DEFAULT now(),
        answer text
      );
      CREATE INDEX request_by_age ON waybill.request (stored_at)`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE waybill.request');
  }
}
