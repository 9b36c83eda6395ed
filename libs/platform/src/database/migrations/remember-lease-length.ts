import type { MigrationInterface, QueryRunner } from 'typeorm';

export class RememberLeaseLength1798700010000 implements MigrationInterface {
  readonly name = 'RememberLeaseLength1798700010000';

  async up(runner: QueryRunner): Promise<void> {
    // An `expires_at` that is further off than this was written before the clock stepped back.
    await runner.query('ALTER TABLE waybill.instance ADD lasts interval');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE waybill.instance DROP lasts');
  }
}
