import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateKeySpread1798410000000 implements MigrationInterface {
  readonly name = 'CreateKeySpread1798410000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE waybill.key_spread (
        topic      text COLLATE "C" PRIMARY KEY,
        partitions integer NOT NULL                 -- how many the outbox spreads its keys over
      )`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE waybill.key_spread');
  }
}
