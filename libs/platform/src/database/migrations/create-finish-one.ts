import type { MigrationInterface, QueryRunner } from 'typeorm';

// `finish_all` for the one job of an everyday transaction, with the check of `waybill.fence` written
// in. The arrays, the settings and the nested calls there cost Postgres more than the delete does.
const FINISH_ONE = `
  CREATE FUNCTION waybill.finish_one(smallint, text, text, bigint, held bigint) RETURNS void
  LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
  BEGIN
    DELETE FROM waybill.job
    WHERE (origin, queue, group_key, seq) = ($1, $2, $3, $4) AND EXISTS (
      SELECT FROM waybill.lease JOIN waybill.instance ON instance.id = lease.owner
      WHERE lease.epoch = held AND instance.expires_at >
        CASE WHEN current_setting('transaction_isolation') = 'read committed'
          THEN clock_timestamp() ELSE now() END
      FOR KEY SHARE OF lease
    );
    IF NOT FOUND THEN RAISE 'The job is no longer ours' USING ERRCODE = 'WB001'; END IF;
  END $$`;

export class CreateFinishOne1798500000000 implements MigrationInterface {
  readonly name = 'CreateFinishOne1798500000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(FINISH_ONE);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP FUNCTION waybill.finish_one');
  }
}
