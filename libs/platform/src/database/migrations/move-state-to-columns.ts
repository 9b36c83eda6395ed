import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseBesideInstances } from './refuse-beside-instances.js';

const COLUMNS = `
  ALTER TABLE waybill.job
    ADD timer       text COLLATE "C",  -- a hash of a timer's key
    ADD waited      text,              -- a process's message: 'early' before the start, then 'kept'
    ADD refused     text,              -- 'message': not admitted yet, so it has "raw" and no payload
    ADD raw         bytea,             -- the value as it arrived; NULL is a tombstone
    ADD invalid_for text;              -- the instance that blocked it because it could not read it

  ALTER TABLE waybill.delayed_job ADD timer text COLLATE "C", ADD waited text;

  ALTER TABLE waybill.dead_job ADD timer text COLLATE "C", ADD waited text,
    ADD refused     text;              -- what "payload" holds as it arrived: a 'message' or a 'batch'

  DROP INDEX waybill.job_timer, waybill.delayed_job_timer`;

// Format 2 wrote these two at the front of `meta`, in this order, and neither value holds a quote.
const TIMER = '(?:"timer":"([^"]*)",?)?';
const moveState = (table: string): string => `
  UPDATE waybill.${table} SET
    timer = substring(meta FROM '^[{]"timer":"([^"]*)"'),
    waited = (regexp_match(meta, '^[{]${TIMER}"waited":"([a-z]+)"'))[2],
    meta = nullif(regexp_replace(meta, '^[{]${TIMER}(?:"waited":"[a-z]+",?)?', '{'), '{}')
  WHERE starts_with(meta, '{"timer":') OR starts_with(meta, '{"waited":')`;

// Formats 1 and 2 gave every other dead letter at least one attempt.
const MARK_REFUSED = `
  UPDATE waybill.dead_job
  SET refused = CASE WHEN starts_with(meta, '{"batch":') THEN 'batch' ELSE 'message' END
  WHERE attempts = 0`;

const INDEXES = `
  CREATE UNIQUE INDEX delayed_job_timer ON waybill.delayed_job (timer, type) WHERE timer IS NOT NULL;
  CREATE INDEX job_timer ON waybill.job (timer) WHERE timer IS NOT NULL;
  CREATE INDEX job_refused ON waybill.job (seq) WHERE refused IS NOT NULL;
  CREATE INDEX job_invalid ON waybill.job (origin) WHERE invalid_for IS NOT NULL`;

// They run on the service's connections. A plan that was made while a table was small must not
// scan it once it has grown.
const BY_INDEX = `LANGUAGE plpgsql
  SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan`;

// Each change deals with delayed_job first and with job second, in statements of their own. So a
// timer that moves from one to the other meanwhile is met in one of them.
const CHANGE_TIMERS = `
  CREATE OR REPLACE FUNCTION waybill.change_timers(changes json, running uuid[])
  RETURNS SETOF waybill.job ${BY_INDEX} AS $$
  DECLARE
    it record;
  BEGIN
    FOR it IN SELECT * FROM json_to_recordset(changes) AS (
      key text, names text[], keep boolean, id uuid, origin smallint, queue text, "group" text,
      type text, meta text, payload text, waited text, "delayMs" float8, "atMs" float8
    ) LOOP
      IF it.id IS NOT NULL THEN
        INSERT INTO waybill.delayed_job
          (id, origin, queue, group_key, type, meta, payload, timer, waited, due_at)
        VALUES (it.id, it.origin, it.queue, it."group", it.type, it.meta, it.payload, it.key, it.waited,
          coalesce(
            timestamptz 'epoch' + it."atMs" * interval '1 ms',
            statement_timestamp() + it."delayMs" * interval '1 ms'
          ))
        ON CONFLICT (timer, type) WHERE timer IS NOT NULL DO UPDATE
        SET (seq, id, origin, queue, group_key, meta, payload, due_at) = (DEFAULT, excluded.id,
          excluded.origin, excluded.queue, excluded.group_key, excluded.meta, excluded.payload,
          excluded.due_at)
        WHERE NOT it.keep;
      END IF;
      CONTINUE WHEN it.key IS NULL;

      IF it.keep THEN
        DELETE FROM waybill.delayed_job WHERE timer = it.key AND id = it.id AND EXISTS (
          SELECT FROM waybill.delayed_job WHERE timer = it.key AND type = ANY (it.names) AND id <> it.id
          UNION ALL SELECT FROM waybill.job
          WHERE timer = it.key AND type = ANY (it.names) AND id <> ALL (running)
        );
        CONTINUE;
      END IF;

      -- A snapshot does not show a timer that has joined its group since. Deleting the row that it
      -- does show then fails the transaction, where the insert above notices nothing.
      IF it.id IS NULL OR cardinality(it.names) > 1
        OR current_setting('transaction_isolation') <> 'read committed' THEN
        DELETE FROM waybill.delayed_job
        WHERE timer = it.key AND type = ANY (it.names) AND id IS DISTINCT FROM it.id;
      END IF;
      RETURN QUERY DELETE FROM waybill.job
      WHERE timer = it.key AND type = ANY (it.names) AND id <> ALL (running)
      RETURNING *;
    END LOOP;
  END $$`;

const IS_EARLY = `(origin, group_key, queue) = ($1, $2, $3) AND waited = 'early'`;

const RELEASE_EARLY = `
  -- Moves a group's early messages to its tail, in order, and counts them. Those whose wait is over
  -- are in the group already, perhaps behind newer ones, so they move too, but for the job that asks.
  CREATE OR REPLACE FUNCTION waybill.release_early(smallint, text, text, uuid) RETURNS integer
  ${BY_INDEX} AS $$
  DECLARE
    moved integer;
  BEGIN
    -- Or one could join the group unseen, while the next statement runs.
    PERFORM FROM waybill.delayed_job WHERE ${IS_EARLY} FOR UPDATE;
    WITH joined AS (DELETE FROM waybill.job WHERE ${IS_EARLY} AND id <> $4 RETURNING *),
      delayed AS (DELETE FROM waybill.delayed_job WHERE ${IS_EARLY} RETURNING *)
    INSERT INTO waybill.job (origin, group_key, queue, id, type, payload, meta, waited)
    SELECT $1, $2, $3, id, type, payload, meta, 'kept' FROM (
      SELECT 1 AS part, seq, id, type, payload, meta FROM joined
      UNION ALL SELECT 2, seq, id, type, payload, meta FROM delayed
    ) AS early ORDER BY part, seq;
    GET DIAGNOSTICS moved = ROW_COUNT;
    RETURN moved;
  END $$`;

// They let an instance of format 1 store messages. The ids in its table are still recognised.
const DROP_INBOX_TRIGGERS =
  'DROP FUNCTION waybill.inbox_take_turn, waybill.inbox_skip_known CASCADE';

// An instance of an earlier format names this column to renew its leases. So one that wakes from a
// freeze, or is started again, gets none and runs no job.
const SHUT_OUT_EARLIER = 'ALTER TABLE waybill.instance RENAME assigned TO origins';

export class MoveStateToColumns1798600000000 implements MigrationInterface {
  readonly name = 'MoveStateToColumns1798600000000';

  async up(runner: QueryRunner): Promise<void> {
    // Such an instance would move a timer without its key, and run a refused message.
    await refuseBesideInstances(runner);
    const moves = ['job', 'delayed_job', 'dead_job'].map(moveState);
    const functions = [CHANGE_TIMERS, RELEASE_EARLY, DROP_INBOX_TRIGGERS];
    for (const sql of [SHUT_OUT_EARLIER, COLUMNS, ...moves, MARK_REFUSED, INDEXES, ...functions]) {
      await runner.query(sql);
    }
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Earlier releases cannot read this format. Restore a backup.'));
  }
}
