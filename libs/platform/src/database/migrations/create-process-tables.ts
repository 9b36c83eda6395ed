import type { MigrationInterface, QueryRunner } from 'typeorm';

const TABLES = `
  CREATE TABLE waybill.process (
    started_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    ended_at   timestamptz,
    kept       integer NOT NULL DEFAULT 0,          -- early messages let in; 0 once the group has caught up
    origin     smallint NOT NULL,
    group_key  text COLLATE "C" NOT NULL,           -- its id
    name       text COLLATE "C" NOT NULL,
    status     text NOT NULL,                       -- starting, running or ended
    state      text NOT NULL,                       -- JSON; jsonb would refuse NUL
    PRIMARY KEY (origin, group_key, name)
  ) WITH (fillfactor = 85);                         -- so that a step changes no index
  CREATE INDEX process_running ON waybill.process (name, started_at) WHERE ended_at IS NULL;
  CREATE INDEX process_ended ON waybill.process (name, ended_at) WHERE ended_at IS NOT NULL;

  -- The sum for a name is how many are running. Rows are only added, so no start waits for
  -- another, and a loop folds them into one.
  CREATE TABLE waybill.process_count (
    seq     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    running bigint NOT NULL,
    name    text COLLATE "C" NOT NULL
  ) WITH (vacuum_truncate = false, vacuum_index_cleanup = on);

  CREATE FUNCTION waybill.count_process() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    INSERT INTO waybill.process_count (name, running)
    VALUES (coalesce(NEW.name, OLD.name), CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END);
    RETURN NULL;
  END $$;
  CREATE TRIGGER started AFTER INSERT ON waybill.process FOR EACH ROW
    WHEN (NEW.ended_at IS NULL) EXECUTE FUNCTION waybill.count_process();
  CREATE TRIGGER ended AFTER UPDATE OF ended_at ON waybill.process FOR EACH ROW
    WHEN (OLD.ended_at IS NULL AND NEW.ended_at IS NOT NULL) EXECUTE FUNCTION waybill.count_process();
  CREATE TRIGGER erased AFTER DELETE ON waybill.process FOR EACH ROW
    WHEN (OLD.ended_at IS NULL) EXECUTE FUNCTION waybill.count_process();`;

// They run on the service's connections. A plan that was made while a table was small must not
// scan it once it has grown.
const BY_INDEX = `LANGUAGE plpgsql
  SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan`;

const IS_EARLY = `(origin, group_key, queue) = ($1, $2, $3) AND starts_with(meta, '{"waited":"early"')`;

const FUNCTIONS = `
  CREATE FUNCTION waybill.read_process(smallint, text, text) RETURNS SETOF waybill.process
  STABLE ROWS 1 ${BY_INDEX} AS $$
  BEGIN
    RETURN QUERY SELECT * FROM waybill.process WHERE (origin, group_key, name) = ($1, $2, $3);
  END $$;

  CREATE FUNCTION waybill.save_process(smallint, text, text, text, text, integer) RETURNS void
  ${BY_INDEX} AS $$
  BEGIN
    UPDATE waybill.process SET status = $4, state = $5, kept = $6,
      ended_at = CASE WHEN $4 = 'ended' THEN coalesce(ended_at, clock_timestamp()) END
    WHERE (origin, group_key, name) = ($1, $2, $3);
  END $$;

  -- Moves a group's early messages to its tail, in order, and counts them. Those whose wait is over
  -- are in the group already, perhaps behind newer ones, so they move too, but for the job that asks.
  CREATE FUNCTION waybill.release_early(smallint, text, text, uuid) RETURNS integer ${BY_INDEX} AS $$
  DECLARE
    moved integer;
  BEGIN
    -- Or one could join the group unseen, while the next statement runs.
    PERFORM FROM waybill.delayed_job WHERE ${IS_EARLY} FOR UPDATE;
    WITH joined AS (DELETE FROM waybill.job WHERE ${IS_EARLY} AND id <> $4 RETURNING *),
      delayed AS (DELETE FROM waybill.delayed_job WHERE ${IS_EARLY} RETURNING *)
    INSERT INTO waybill.job (origin, group_key, queue, id, type, payload, meta)
    SELECT $1, $2, $3, id, type, payload, regexp_replace(meta, 'early', 'kept') FROM (
      SELECT 1 AS part, seq, id, type, payload, meta FROM joined
      UNION ALL SELECT 2, seq, id, type, payload, meta FROM delayed
    ) AS early ORDER BY part, seq;
    GET DIAGNOSTICS moved = ROW_COUNT;
    RETURN moved;
  END $$`;

export class CreateProcessTables1798450010000 implements MigrationInterface {
  readonly name = 'CreateProcessTables1798450010000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(TABLES);
    await runner.query(FUNCTIONS);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP FUNCTION waybill.read_process, waybill.save_process, waybill.release_early;
      DROP TABLE waybill.process, waybill.process_count;
      DROP FUNCTION waybill.count_process`);
  }
}
