import type { MigrationInterface, QueryRunner } from 'typeorm';

// Only jobs whose type has `fairBy` are in the index, so the others do not pay for it.
const TENANTS = `
  ALTER TABLE waybill.job ADD tenant text COLLATE "C";
  ALTER TABLE waybill.delayed_job ADD tenant text COLLATE "C";
  ALTER TABLE waybill.dead_job ADD tenant text COLLATE "C";
  CREATE INDEX job_tenant ON waybill.job (type, tenant, origin, queue, group_key) WHERE tenant IS NOT NULL`;

const LIMITS = `
  CREATE TABLE waybill.rate_limit (
    name   text COLLATE "C" PRIMARY KEY,
    ledger text NOT NULL                 -- JSON: what has been used, and which instances wait
  ) WITH (fillfactor = 10)`;

// As before, but for the tenant.
const CHANGE_TIMERS = `
  CREATE OR REPLACE FUNCTION waybill.change_timers(changes json, running uuid[])
  RETURNS SETOF waybill.job LANGUAGE plpgsql
  SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
  DECLARE
    it record;
  BEGIN
    FOR it IN SELECT * FROM json_to_recordset(changes) AS (
      key text, names text[], keep boolean, id uuid, origin smallint, queue text, "group" text,
      type text, tenant text, meta text, payload text, waited text, "delayMs" float8, "atMs" float8
    ) LOOP
      IF it.id IS NOT NULL THEN
        INSERT INTO waybill.delayed_job
          (id, origin, queue, group_key, type, tenant, meta, payload, timer, waited, due_at)
        VALUES (it.id, it.origin, it.queue, it."group", it.type, it.tenant, it.meta, it.payload, it.key,
          it.waited, coalesce(
            timestamptz 'epoch' + it."atMs" * interval '1 ms',
            statement_timestamp() + it."delayMs" * interval '1 ms'
          ))
        ON CONFLICT (timer, type) WHERE timer IS NOT NULL DO UPDATE
        SET (seq, id, origin, queue, group_key, tenant, meta, payload, due_at) = (DEFAULT, excluded.id,
          excluded.origin, excluded.queue, excluded.group_key, excluded.tenant, excluded.meta,
          excluded.payload, excluded.due_at)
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

export class AddTenantsAndLimits1798700000000 implements MigrationInterface {
  readonly name = 'AddTenantsAndLimits1798700000000';

  async up(runner: QueryRunner): Promise<void> {
    for (const sql of [TENANTS, LIMITS, CHANGE_TIMERS]) await runner.query(sql);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Earlier releases cannot read this format. Restore a backup.'));
  }
}
