import type { MigrationInterface, QueryRunner } from 'typeorm';

// A lease that is handed over while jobs run under it stays, for just their groups, and the origin
// gets a new row. Its epoch does not change, so the fence needs no second case, in a snapshot either.
// Only columns of a whole unique index are keys, so none of that waits for a job that is committing.
const GROUP_LEASES = `
  ALTER TABLE waybill.lease ADD COLUMN groups text[],
    DROP CONSTRAINT lease_pkey, DROP CONSTRAINT lease_epoch_key, ADD PRIMARY KEY (epoch);
  CREATE UNIQUE INDEX lease_origin ON waybill.lease (origin) WHERE groups IS NULL`;

const IS_IT = '(origin, queue, group_key, seq) = ($1, $2, $3, $4)';

const CHECKPOINTS = `
  ALTER TABLE waybill.job ADD COLUMN cursor text, -- JSON
    ADD COLUMN checkpoints integer, ADD COLUMN checkpointed_at timestamptz;
  CREATE INDEX job_long ON waybill.job (seq) WHERE cursor IS NOT NULL;
  ALTER TABLE waybill.dead_job ADD COLUMN cursor text;

  -- Stores a cursor or fails, so that a COMMIT can follow it unseen. "seen" is the count that the
  -- attempt knows of, since the COMMIT of one that was given up may still arrive. With an empty cursor,
  -- it only makes sure that none has.
  CREATE FUNCTION waybill.checkpoint(smallint, text, text, bigint, held bigint, seen integer, place text)
  RETURNS void LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
  DECLARE
    was text;
  BEGIN
    SELECT job.cursor INTO was FROM waybill.job WHERE ${IS_IT} AND coalesce(checkpoints, 0) = seen FOR UPDATE;
    IF NOT FOUND OR waybill.fence(ARRAY[held]) = '{}' THEN
      RAISE 'The job is no longer ours' USING ERRCODE = 'WB001';
    ELSIF place = was THEN
      UPDATE waybill.job SET checkpoints = seen + 1, checkpointed_at = clock_timestamp() WHERE ${IS_IT};
    ELSIF place <> '' THEN
      UPDATE waybill.job SET checkpoints = seen + 1, checkpointed_at = clock_timestamp(), cursor = place,
        attempts = 0, starts = 0, run_at = NULL, error = NULL, failed_at = NULL, failing_since = NULL
      WHERE ${IS_IT};
    END IF;
  END $$`;

export class KeepLongJobs1799000000000 implements MigrationInterface {
  readonly name = 'KeepLongJobs1799000000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(CHECKPOINTS);
    await runner.query(GROUP_LEASES);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Earlier releases cannot read this format. Restore a backup.'));
  }
}
