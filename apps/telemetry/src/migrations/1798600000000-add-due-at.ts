import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddDueAt1798600000000 implements MigrationInterface {
  readonly name = 'AddDueAt1798600000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE assignment ADD due_at timestamptz');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE assignment DROP due_at');
  }
}
