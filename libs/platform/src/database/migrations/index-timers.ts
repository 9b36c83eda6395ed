import type { MigrationInterface, QueryRunner } from 'typeorm';

// A timer's key is at the front of its `meta`, and not in a column, because every release copies
// `meta` when it moves a delayed job to its group.
const KEY = `split_part(meta, '"', 4) COLLATE "C"`;
const IS_TIMER = `starts_with(meta, '{"timer":')`;

const INDEXES = [
  ['UNIQUE INDEX', 'delayed_job_timer', `waybill.delayed_job (${KEY}, type) WHERE ${IS_TIMER}`],
  ['INDEX', 'job_timer', `waybill.job (${KEY}) WHERE ${IS_TIMER}`],
  ['INDEX', 'delayed_job_group', 'waybill.delayed_job (origin, group_key)'],
];

// Each change deals with delayed_job first and with job second, in statements of their own. So a
// timer that moves from one to the other meanwhile is met in one of them.
const CHANGE_TIMERS = `
  CREATE OR REPLACE FUNCTION waybill.change_timers(changes json, running uuid[])
  RETURNS SETOF waybill.job LANGUAGE plpgsql
  SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
  DECLARE
    it record;
  BEGIN
    FOR it IN SELECT * FROM json_to_recordset(changes) AS (
      key text, names text[], keep boolean, id uuid, origin smallint, queue text, "group" text,
      type text, meta text, payload text, "delayMs" float8, "atMs" float8
    ) LOOP
      IF it.id IS NOT NULL THEN
        INSERT INTO waybill.delayed_job (id, origin, queue, group_key, type, meta, payload, due_at)
        VALUES (it.id, it.origin, it.queue, it."group", it.type, it.meta, it.payload, coalesce(
          timestamptz 'epoch' + it."atMs" * interval '1 ms',
          statement_timestamp() + it."delayMs" * interval '1 ms'
        ))
        ON CONFLICT (${KEY}, type) WHERE ${IS_TIMER} DO UPDATE
        SET (seq, id, origin, queue, group_key, meta, payload, due_at) = (DEFAULT, excluded.id,
          excluded.origin, excluded.queue, excluded.group_key, excluded.meta, excluded.payload,
          excluded.due_at)
        WHERE NOT it.keep;
      END IF;
      CONTINUE WHEN it.key IS NULL;

      IF it.keep THEN
        DELETE FROM waybill.delayed_job
        WHERE ${IS_TIMER} AND ${KEY} = it.key AND id = it.id AND EXISTS (
          SELECT FROM waybill.delayed_job
          WHERE ${IS_TIMER} AND ${KEY} = it.key AND type = ANY (it.names) AND id <> it.id
          UNION ALL SELECT FROM waybill.job
          WHERE ${IS_TIMER} AND ${KEY} = it.key AND type = ANY (it.names) AND id <> ALL (running)
        );
        CONTINUE;
      END IF;

      -- A snapshot does not show a timer that has joined its group since. Deleting the row that it
      -- does show then fails the transaction, where the insert above notices nothing.
      IF it.id IS NULL OR cardinality(it.names) > 1
        OR current_setting('transaction_isolation') <> 'read committed' THEN
        DELETE FROM waybill.delayed_job
        WHERE ${IS_TIMER} AND ${KEY} = it.key AND type = ANY (it.names) AND id IS DISTINCT FROM it.id;
      END IF;
      RETURN QUERY DELETE FROM waybill.job
      WHERE ${IS_TIMER} AND ${KEY} = it.key AND type = ANY (it.names) AND id <> ALL (running)
      RETURNING *;
    END LOOP;
  END $$`;

export class IndexTimers1798450000000 implements MigrationInterface {
  readonly name = 'IndexTimers1798450000000';
  // The indexes are built while running instances go on writing.
  readonly transaction = false;

  async up(runner: QueryRunner): Promise<void> {
    for (const [kind, name, definition] of INDEXES) {
      // A build that was interrupted leaves an index that cannot be used.
      await runner.query(`DROP INDEX CONCURRENTLY IF EXISTS waybill.${name}`);
      await runner.query(`CREATE ${kind} CONCURRENTLY ${name} ON ${definition}`);
    }
    await runner.query(CHANGE_TIMERS);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP FUNCTION waybill.change_timers');
    for (const [, name] of INDEXES) await runner.query(`DROP INDEX waybill.${name}`);
  }
}
