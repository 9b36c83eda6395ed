import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreatePause1798700030000 implements MigrationInterface {
  readonly name = 'CreatePause1798700030000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE waybill.pause (
        type text PRIMARY KEY,
        former_names text[] NOT NULL,
        since timestamptz NOT NULL DEFAULT now(),
        caller text NOT NULL
      )`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE waybill.pause');
  }
}
