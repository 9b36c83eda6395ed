import type { MigrationInterface, QueryRunner } from 'typeorm';

export class IndexDeadLettersByGroup1798460010000 implements MigrationInterface {
  readonly name = 'IndexDeadLettersByGroup1798460010000';
  // The index is built while running instances go on writing.
  readonly transaction = false;

  async up(runner: QueryRunner): Promise<void> {
    // A build that was interrupted leaves an index that cannot be used.
    await runner.query('DROP INDEX CONCURRENTLY IF EXISTS waybill.dead_job_group');
    await runner.query(
      'CREATE INDEX CONCURRENTLY dead_job_group ON waybill.dead_job (origin, group_key, seq)',
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX waybill.dead_job_group');
  }
}
