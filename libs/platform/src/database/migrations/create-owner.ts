import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateOwner1798600020000 implements MigrationInterface {
  readonly name = 'CreateOwner1798600020000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query('CREATE TABLE waybill.owner (service text PRIMARY KEY)');
    await runner.query('CREATE UNIQUE INDEX owner_is_one ON waybill.owner ((true))');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE waybill.owner');
  }
}
