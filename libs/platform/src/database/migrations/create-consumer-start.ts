import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateConsumerStart1798413600000 implements MigrationInterface {
  readonly name = 'CreateConsumerStart1798413600000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE waybill.consumer_start (
        topic          text COLLATE "C",
        consumer_group text COLLATE "C",
        topic_id       text,                        -- the offsets hold for this topic of that name only
        offsets        jsonb NOT NULL,              -- pairs of a partition and its first offset to read
        PRIMARY KEY (topic, consumer_group)
      )`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE waybill.consumer_start');
  }
}
