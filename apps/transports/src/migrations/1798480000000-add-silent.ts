import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddSilent1798480000000 implements MigrationInterface {
  readonly name = 'AddSilent1798480000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE transport ADD silent boolean NOT NULL DEFAULT false');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE transport DROP silent');
  }
}
