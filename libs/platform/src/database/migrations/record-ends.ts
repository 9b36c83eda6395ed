import type { MigrationInterface, QueryRunner } from 'typeorm';

// The routines that end or move jobs, as before but for history.

const OPEN = '(SELECT generation FROM waybill.history_generation WHERE closed_at IS NULL)';
const RECORD = `INSERT INTO waybill.history
  (generation, id, type, group_key, cause, among, correlation, message, arrived, outcome, attempts, error)`;
const OF_JOB = 'id, type, group_key, cause, among, correlation';

const BY_INDEX = `LANGUAGE plpgsql
  SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan`;

// A refused message ends here only if the filter now drops it.
const FINISH = `
  DROP ROUTINE waybill.finish_all, waybill.finish;

  -- Ends the jobs whose lease still holds, and returns those that it could not end. "sent" has the
  -- places of published messages. The "moved" ones go on under the same id, so they get no entry yet.
  CREATE FUNCTION waybill.finish(
    origins smallint[], queues text[], groups text[], seqs bigint[], epochs bigint[],
    sent text[] DEFAULT '{}', moved bigint[] DEFAULT '{}'
  ) RETURNS bigint[] ${BY_INDEX}
  SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
  DECLARE
    held bigint[] := waybill.fence(epochs);
    ended bigint[];
  BEGIN
    WITH deleted AS (
      DELETE FROM waybill.job USING unnest(origins, queues, groups, seqs, epochs, sent)
        AS it (origin, queue, group_key, seq, epoch, place)
      WHERE job.origin = ANY (ARRAY[it.origin]) -- not "=": see JOINS_ITS_GROUP
        AND (job.queue, job.group_key, job.seq) = (it.queue, it.group_key, it.seq)
        AND it.epoch = ANY (held)
      RETURNING job.seq, id, type, job.group_key, cause, among, correlation,
        coalesce(place, message) AS message, created_at, refused, attempts, error, unrecorded
    ), recorded AS (
      ${RECORD}
      SELECT ${OPEN}, ${OF_JOB}, message, created_at,
        CASE WHEN refused IS NULL THEN 'done' ELSE 'dropped' END, attempts + 1, error
      FROM deleted WHERE unrecorded IS NULL AND seq <> ALL (moved)
    )
    SELECT array_agg(seq) INTO ended FROM deleted;
    IF cardinality(ended) = cardinality(seqs) THEN RETURN '{}'; END IF;
    RETURN ARRAY(SELECT unnest(seqs) EXCEPT SELECT unnest(ended));
  END $$;

  -- Ends all of the jobs or fails, so that a COMMIT can follow it unseen.
  CREATE PROCEDURE waybill.finish_all(
    origins smallint[], queues text[], groups text[], seqs bigint[], epochs bigint[],
    moved bigint[] DEFAULT '{}'
  ) LANGUAGE plpgsql AS $$
  BEGIN
    IF waybill.finish(origins, queues, groups, seqs, epochs, '{}', moved) <> '{}' THEN
      RAISE 'The jobs are no longer ours' USING ERRCODE = 'WB001';
    END IF;
  END $$;

  CREATE OR REPLACE FUNCTION waybill.finish_one(smallint, text, text, bigint, held bigint)
  RETURNS void LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
  DECLARE
    it record;
  BEGIN
    DELETE FROM waybill.job
    WHERE (origin, queue, group_key, seq) = ($1, $2, $3, $4) AND EXISTS (
      SELECT FROM waybill.lease JOIN waybill.instance ON instance.id = lease.owner
      WHERE lease.epoch = held AND instance.expires_at >
        CASE WHEN current_setting('transaction_isolation') = 'read committed'
          THEN clock_timestamp() ELSE now() END
      FOR KEY SHARE OF lease
    )
    RETURNING ${OF_JOB}, message, created_at, refused, attempts, error, unrecorded INTO it;
    IF NOT FOUND THEN RAISE 'The job is no longer ours' USING ERRCODE = 'WB001'; END IF;
    IF it.unrecorded THEN RETURN; END IF;
    ${RECORD}
    VALUES (${OPEN}, it.id, it.type, it.group_key, it.cause, it.among, it.correlation,
      it.message, it.created_at,
      CASE WHEN it.refused IS NULL THEN 'done' ELSE 'dropped' END, it.attempts + 1, it.error);
  END $$`;

const TIMER = `id, origin, queue, group_key, tenant, meta, payload, due_at,
  cause, among, correlation, message, unrecorded`;
const NEW_TIMER = `it.id, it.origin, it.queue, it."group", it.tenant, it.meta, it.payload, due,
  it.cause, it.among, it.correlation, it.message, it.unrecorded`;

const CHANGE_TIMERS = `
  CREATE OR REPLACE FUNCTION waybill.change_timers(changes json, running uuid[])
  RETURNS SETOF waybill.job ${BY_INDEX} AS $$
  DECLARE
    it record;
    due timestamptz;
    fate text;
    taken waybill.job;
  BEGIN
    FOR it IN SELECT * FROM json_to_recordset(changes) AS (
      key text, names text[], keep boolean, id uuid, origin smallint, queue text, "group" text,
      type text, tenant text, meta text, payload text, waited text, "delayMs" float8, "atMs" float8,
      cause uuid, among integer, correlation text, message text, unrecorded boolean
    ) LOOP
      fate := CASE WHEN it.id IS NULL THEN 'cancelled' ELSE 'replaced' END;
      IF it.id IS NOT NULL THEN
        due := coalesce(
          timestamptz 'epoch' + it."atMs" * interval '1 ms',
          statement_timestamp() + it."delayMs" * interval '1 ms'
        );
        -- An update that changes no row still locks the timer that is in the way.
        INSERT INTO waybill.delayed_job (${TIMER}, type, timer, waited)
        VALUES (${NEW_TIMER}, it.type, it.key, it.waited)
        ON CONFLICT (timer, type) WHERE timer IS NOT NULL DO UPDATE SET id = excluded.id WHERE false;
        IF NOT FOUND AND NOT it.keep THEN
          ${RECORD}
          SELECT ${OPEN}, ${OF_JOB}, message, NULL, fate, 0, NULL FROM waybill.delayed_job
          WHERE timer = it.key AND type = ANY (ARRAY[it.type]) AND unrecorded IS NULL;
          UPDATE waybill.delayed_job SET (seq, ${TIMER}) = (DEFAULT, ${NEW_TIMER})
          WHERE timer = it.key AND type = ANY (ARRAY[it.type]);
        END IF;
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
        WITH deleted AS (
          DELETE FROM waybill.delayed_job
          WHERE timer = it.key AND type = ANY (it.names) AND id IS DISTINCT FROM it.id RETURNING *
        )
        ${RECORD}
        SELECT ${OPEN}, ${OF_JOB}, message, NULL, fate, 0, NULL FROM deleted WHERE unrecorded IS NULL;
      END IF;
      FOR taken IN DELETE FROM waybill.job
        WHERE timer = it.key AND type = ANY (it.names) AND id <> ALL (running) RETURNING *
      LOOP
        ${RECORD}
        SELECT ${OPEN}, ${OF_JOB}, message, created_at, fate, attempts, error
        FROM (SELECT taken.*) AS job WHERE unrecorded IS NULL;
        RETURN NEXT taken;
      END LOOP;
    END LOOP;
  END $$`;

const IS_EARLY = `(origin, group_key, queue) = ($1, $2, $3) AND waited = 'early'`;
const KEPT = 'id, type, tenant, payload, meta, cause, among, correlation, message, unrecorded';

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
    INSERT INTO waybill.job (origin, group_key, queue, waited, ${KEPT})
    SELECT $1, $2, $3, 'kept', ${KEPT} FROM (
      SELECT 1 AS part, seq, ${KEPT} FROM joined UNION ALL SELECT 2, seq, ${KEPT} FROM delayed
    ) AS early ORDER BY part, seq;
    GET DIAGNOSTICS moved = ROW_COUNT;
    RETURN moved;
  END $$`;

export class RecordEnds1798900001000 implements MigrationInterface {
  readonly name = 'RecordEnds1798900001000';

  async up(runner: QueryRunner): Promise<void> {
    for (const sql of [FINISH, CHANGE_TIMERS, RELEASE_EARLY]) await runner.query(sql);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Earlier releases cannot read this format. Restore a backup.'));
  }
}
