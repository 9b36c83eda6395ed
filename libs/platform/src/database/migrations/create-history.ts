import type { MigrationInterface, QueryRunner } from 'typeorm';

/*
 * History is a ring of generations, like the inbox. Entries go to the open one, and the oldest is
 * emptied whole. Nothing is unique across them, so a writer takes no lock against a rotation: at
 * worst its entry lands in the generation that has just been closed.
 *
 * A generation is closed at a sixth of the retention or of the size. The ring has room for six of
 * each kind, so a burst pushes out nothing that is within both limits.
 */
const SHARES = 6;
const RING = 2 * SHARES;
const GENERATIONS = Array.from({ length: RING }, (_, n) => n);

// A job carries these from its insert, so that ending it copies columns and parses nothing.
const PROVENANCE = `
  ADD cause       uuid,                 -- the job that made it, or the ce_id of its message
  ADD among       integer,              -- the size of the batch for which "cause" only stands in
  ADD correlation text COLLATE "C",
  ADD message     text COLLATE "C",     -- the topic, partition, offset and timestamp, with spaces
  ADD unrecorded  boolean`;

const COLUMNS = `
  ALTER TABLE waybill.job ${PROVENANCE}, ADD failing_since timestamptz;
  ALTER TABLE waybill.delayed_job ${PROVENANCE};
  ALTER TABLE waybill.dead_job ${PROVENANCE};
  UPDATE waybill.job SET failing_since = created_at WHERE error IS NOT NULL`;

// With no primary key, a publication of all tables would refuse the deletes of an erasure.
const TABLES = `
  CREATE TABLE waybill.history_generation (
    generation smallint PRIMARY KEY,
    opened_at  timestamptz,             -- NULL: it has been emptied
    closed_at  timestamptz              -- NULL: it takes the new entries
  );
  CREATE INDEX history_generation_open ON waybill.history_generation (generation) WHERE closed_at IS NULL;
  INSERT INTO waybill.history_generation SELECT n, NULL, '-infinity' FROM generate_series(1, ${RING - 1}) AS n;
  INSERT INTO waybill.history_generation VALUES (0, now(), NULL);

  CREATE TABLE waybill.history (
    at          timestamptz NOT NULL DEFAULT clock_timestamp(),
    arrived     timestamptz,            -- when the job joined its group
    id          uuid NOT NULL,          -- the job's, so one that is replayed has several entries
    cause       uuid,
    among       integer,
    attempts    integer NOT NULL,
    generation  smallint NOT NULL,
    outcome     text COLLATE "C" NOT NULL,
    type        text COLLATE "C" NOT NULL,
    group_key   text COLLATE "C" NOT NULL,
    correlation text COLLATE "C",
    message     text COLLATE "C",
    error       text,
    actor       text                    -- the operator
  ) PARTITION BY LIST (generation);
  ${GENERATIONS.map(
    (n) => `
  CREATE TABLE waybill.history_${n} PARTITION OF waybill.history FOR VALUES IN (${n});
  ALTER TABLE waybill.history_${n} REPLICA IDENTITY FULL;`,
  ).join('')}

  -- Hashes, since an index of the texts would be twice the size.
  CREATE INDEX history_group ON waybill.history (hashtextextended(group_key, 0), at);
  CREATE INDEX history_correlation ON waybill.history (hashtextextended(correlation, 0), at)
    WHERE correlation IS NOT NULL;
  CREATE INDEX history_id ON waybill.history (id);
  CREATE INDEX history_cause ON waybill.history (cause) WHERE cause IS NOT NULL;
  CREATE INDEX history_failure ON waybill.history (hashtextextended(group_key, 0), at)
    WHERE error IS NOT NULL`;

const sizeOf = (generation: string): string => `
  (CASE WHEN pg_relation_size('waybill.history_' || ${generation}) = 0 THEN 0
    ELSE pg_total_relation_size('waybill.history_' || ${generation}) END)`;

const empty = (generation: string): string => `
  IF ${sizeOf(generation)} > 0 THEN
    EXECUTE format('TRUNCATE waybill.history_%s', ${generation});
  END IF`;

// It runs as the owner, so that the service's role need own no table. Readers queue behind its wait
// for a lock, and writers do not. The wait outlasts deadlock_timeout, which cancels an autovacuum.
const FORGET = `
  -- Empties what is older than "keep" or takes the whole past "most" bytes. If it cannot get a lock,
  -- as during a backup, it leaves that for later.
  CREATE FUNCTION waybill.history_forget(keep interval, most bigint) RETURNS void LANGUAGE plpgsql
  SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '1500ms' AS $$
  DECLARE
    caller name := coalesce(nullif(current_setting('role'), 'none'), session_user);
    open_one waybill.history_generation;
    next_one smallint;
    it waybill.history_generation;
  BEGIN
    IF NOT has_table_privilege(caller, 'waybill.history', 'DELETE') THEN
      RAISE insufficient_privilege USING MESSAGE = 'permission denied for table history';
    END IF;
    IF NOT pg_try_advisory_xact_lock(hashtext('waybill history')) THEN RETURN; END IF;

    -- Before the rotation, since writers see the open generation as such until that commits.
    SELECT * INTO STRICT open_one FROM waybill.history_generation WHERE closed_at IS NULL;
    BEGIN
      FOR it IN SELECT * FROM waybill.history_generation
        WHERE opened_at IS NOT NULL AND closed_at IS NOT NULL
        ORDER BY (generation - open_one.generation + ${RING}) % ${RING}
      LOOP
        EXIT WHEN it.closed_at > now() - keep
          AND (SELECT sum(${sizeOf('generation')}) FROM waybill.history_generation) <= most;
        ${empty('it.generation')};
        UPDATE waybill.history_generation SET opened_at = NULL WHERE generation = it.generation;
      END LOOP;
    EXCEPTION WHEN lock_not_available THEN NULL;
    END;

    IF open_one.opened_at > now() - keep / ${SHARES}
      AND ${sizeOf('open_one.generation')} < most / ${SHARES} THEN RETURN; END IF;
    BEGIN
      next_one := (open_one.generation + 1) % ${RING};
      ${empty('next_one')};
      UPDATE waybill.history_generation SET closed_at = clock_timestamp() WHERE closed_at IS NULL;
      UPDATE waybill.history_generation SET opened_at = clock_timestamp(), closed_at = NULL
      WHERE generation = next_one;
    EXCEPTION WHEN lock_not_available THEN NULL;
    END;
  END $$`;

export class CreateHistory1798900000000 implements MigrationInterface {
  readonly name = 'CreateHistory1798900000000';

  async up(runner: QueryRunner): Promise<void> {
    for (const sql of [COLUMNS, TABLES, FORGET]) await runner.query(sql);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Earlier releases cannot read this format. Restore a backup.'));
  }
}
