import type { MigrationInterface, QueryRunner } from 'typeorm';

// Each index gives one kind of line in due order: a type's, a group's, and a tenant's.
const LINES = `
  ALTER TABLE waybill.delayed_job DROP CONSTRAINT delayed_job_pkey, ADD PRIMARY KEY (type, due_at, seq);
  DROP INDEX waybill.delayed_job_group;
  CREATE INDEX delayed_job_group ON waybill.delayed_job (origin, group_key, queue, due_at, seq);
  CREATE INDEX delayed_job_tenant ON waybill.delayed_job (tenant, type, due_at, seq)
    WHERE tenant IS NOT NULL`;

// When the backoff that ends at "run_at" began. One in the future shows that the clock was set back.
const FAILED_AT = 'ALTER TABLE waybill.job ADD failed_at timestamptz';

export class TakeTurnsWhenDue1798700020000 implements MigrationInterface {
  readonly name = 'TakeTurnsWhenDue1798700020000';

  async up(runner: QueryRunner): Promise<void> {
    for (const sql of [LINES, FAILED_AT, 'DROP TABLE waybill.held_group']) await runner.query(sql);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Earlier releases cannot read this format. Restore a backup.'));
  }
}
