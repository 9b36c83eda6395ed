import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateBackfill1799000001000 implements MigrationInterface {
  readonly name = 'CreateBackfill1799000001000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE waybill.backfill (
        topic       text PRIMARY KEY,
        rate        integer NOT NULL,
        done        bigint NOT NULL DEFAULT 0,
        total       bigint,      -- counted by the job
        after_key   text[],      -- the primary key of the last row that is done
        last_key    text[],      -- that of the last row at the start
        started_at  timestamptz NOT NULL DEFAULT now(),
        finished_at timestamptz
      )`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE waybill.backfill');
  }
}
