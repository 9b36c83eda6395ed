import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddQuietChecks1798480000000 implements MigrationInterface {
  readonly name = 'AddQuietChecks1798480000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE trip ADD quiet_checks integer');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE trip DROP quiet_checks');
  }
}
