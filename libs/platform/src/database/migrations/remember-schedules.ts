import type { MigrationInterface, QueryRunner } from 'typeorm';

export class RememberSchedules1798600010000 implements MigrationInterface {
  readonly name = 'RememberSchedules1798600010000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE waybill.recurring_job ADD schedule text');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE waybill.recurring_job DROP schedule');
  }
}
