import type { MigrationInterface, QueryRunner } from 'typeorm';

const TABLES = `
  CREATE TABLE waybill.topic_id (
    topic    text COLLATE "C",
    id       text COLLATE "C",                      -- Kafka's, which a topic made again does not share
    is_first boolean NOT NULL,                      -- whether the service knew no other before it
    PRIMARY KEY (topic, id)
  );

  CREATE TABLE waybill.held_group (
    origin    smallint,
    queue     text COLLATE "C",
    group_key text COLLATE "C",
    last_seq  bigint NOT NULL,                      -- the last job that waited behind a failure
    PRIMARY KEY (origin, queue, group_key)
  );`;

export class CreateInboxTables1798400000000 implements MigrationInterface {
  readonly name = 'CreateInboxTables1798400000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(TABLES);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE waybill.topic_id, waybill.held_group');
  }
}
