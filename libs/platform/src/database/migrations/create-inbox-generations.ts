import type { MigrationInterface, QueryRunner } from 'typeorm';

/*
 * The inbox is a ring of four generations. New keys go to the open one, and the oldest is emptied
 * whole and opened again. No table is made or dropped later, so grants and replicas stay as they are.
 *
 * A unique index spans one generation only. So whoever writes keys first locks `inbox_generation`,
 * in a mode that lets in its own kind and keeps out the others, and only then looks at the keys:
 *
 *   ROW EXCLUSIVE  stores, which meet in the index of the open generation
 *   SHARE          stores of a release that knows only `waybill.inbox`, which meet in its index
 *   EXCLUSIVE      a rotation
 */
const GENERATIONS = [0, 1, 2, 3];

const TABLES = `
  CREATE TABLE waybill.inbox_generation (
    generation smallint PRIMARY KEY,
    closed_at  timestamptz,                         -- NULL: it takes the new keys
    sent_until float8 NOT NULL DEFAULT '-infinity'  -- no key in it is made from a later timestamp
  );
  INSERT INTO waybill.inbox_generation VALUES (0, NULL), (1, '-infinity'), (2, '-infinity'), (3, now());

  CREATE TABLE waybill.inbox_key (
    generation smallint NOT NULL,
    key        uuid NOT NULL                        -- 16 bytes of a hash of the message's identity
  ) PARTITION BY LIST (generation);
  ${GENERATIONS.map(
    (n) => `
  CREATE TABLE waybill.inbox_key_${n} PARTITION OF waybill.inbox_key (PRIMARY KEY (key)) FOR VALUES IN (${n});`,
  ).join('')}`;

// Taking the keys in order keeps two stores from deadlocking. The second waits for the first's
// commit, fails, and looks again: that is rare, and ON CONFLICT would make every store dearer.
const REMEMBER = `
  -- Records the keys, and returns those that it knew already. The key of a message with no id is made
  -- from its timestamp, so it cannot be in a generation that has seen only earlier ones. "latest" is
  -- the greatest such timestamp among the keys, and "earliest" the least, or -infinity if one has none.
  CREATE FUNCTION waybill.inbox_remember(keys uuid[], earliest float8, latest float8)
  RETURNS uuid[] LANGUAGE plpgsql AS $$
  DECLARE
    open_one smallint;
    open_until float8;
    known uuid[];
  BEGIN
    LOCK waybill.inbox_generation IN ROW EXCLUSIVE MODE;
    SELECT generation, sent_until INTO STRICT open_one, open_until
    FROM waybill.inbox_generation WHERE closed_at IS NULL;
    IF latest > open_until THEN
      -- An hour ahead, so that stores seldom wait for each other on this row.
      UPDATE waybill.inbox_generation SET sent_until = greatest(sent_until, latest + 3600000)
      WHERE generation = open_one;
    END IF;
    LOOP
      known := ARRAY(
        SELECT key FROM waybill.inbox_generation AS it, LATERAL (
          SELECT key FROM waybill.inbox_key WHERE generation = it.generation AND key = ANY (keys) OFFSET 0
        ) AS found
        WHERE closed_at IS NULL OR sent_until >= earliest
      );
      IF pg_relation_size('waybill.inbox') > 0 THEN
        known := known || ARRAY(
          SELECT encode(key, 'hex')::uuid FROM waybill.inbox
          WHERE key = ANY (ARRAY(SELECT uuid_send(unnest(keys))))
        );
      END IF;
      BEGIN
        INSERT INTO waybill.inbox_key
        SELECT DISTINCT open_one, key FROM unnest(keys) AS key
        WHERE key NOT IN (SELECT unnest(known)) ORDER BY key;
        RETURN known;
      EXCEPTION WHEN unique_violation THEN NULL;
      END;
    END LOOP;
  END $$`;

// So that the service's role need own no table, and an earlier release needs no new grant.
const AS_OWNER = 'LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp';

// Stores queue behind its locks, so it gives up soon, and at once where a backup holds a table.
const FORGET = `
  -- Empties what holds only keys older than "keep". If it cannot get a lock, it leaves that for later.
  CREATE FUNCTION waybill.inbox_forget(keep interval) RETURNS void ${AS_OWNER} SET lock_timeout = '1s' AS $$
  DECLARE
    caller name := coalesce(nullif(current_setting('role'), 'none'), session_user);
    oldest smallint;
  BEGIN
    IF NOT has_table_privilege(caller, 'waybill.inbox_key', 'DELETE') THEN
      RAISE insufficient_privilege USING MESSAGE = 'permission denied for table inbox_key';
    END IF;

    BEGIN
      IF waybill.inbox_next_generation(keep) IS NOT NULL THEN
        LOCK waybill.inbox_generation IN EXCLUSIVE MODE;
        oldest := waybill.inbox_next_generation(keep);
      END IF;
      IF oldest IS NOT NULL THEN
        EXECUTE format('LOCK waybill.inbox_key_%1$s NOWAIT; TRUNCATE waybill.inbox_key_%1$s', oldest);
        UPDATE waybill.inbox_generation SET closed_at = clock_timestamp() WHERE closed_at IS NULL;
        UPDATE waybill.inbox_generation SET closed_at = NULL, sent_until = DEFAULT WHERE generation = oldest;
      END IF;
    EXCEPTION WHEN lock_not_available THEN NULL;
    END;

    BEGIN
      IF waybill.inbox_is_outlived(keep) THEN
        LOCK waybill.inbox_generation IN EXCLUSIVE MODE;
        LOCK waybill.inbox NOWAIT;
        IF waybill.inbox_is_outlived(keep) THEN TRUNCATE waybill.inbox; END IF;
      END IF;
    EXCEPTION WHEN lock_not_available THEN NULL;
    END;
  END $$;

  -- The oldest generation, once it may be emptied and the open one has had its share of the time.
  CREATE FUNCTION waybill.inbox_next_generation(keep interval) RETURNS smallint LANGUAGE sql AS $$
    SELECT generation FROM waybill.inbox_generation
    WHERE closed_at <= now() - keep
      AND (SELECT max(closed_at) FROM waybill.inbox_generation) <= now() - keep / ${GENERATIONS.length - 1}
    ORDER BY closed_at, generation LIMIT 1
  $$;

  -- Whether the earlier release's table takes up room, and holds no key that must be kept.
  CREATE FUNCTION waybill.inbox_is_outlived(keep interval) RETURNS boolean LANGUAGE sql AS $$
    SELECT pg_relation_size('waybill.inbox') > 0 AND coalesce(max(received_at) < now() - keep, true)
    FROM waybill.inbox
  $$`;

// The earlier release makes a job of each key that it manages to insert, so a skipped row is a dropped message.
const FOR_EARLIER_RELEASE = `
  CREATE FUNCTION waybill.inbox_take_turn() RETURNS trigger ${AS_OWNER} AS $$
  BEGIN
    LOCK waybill.inbox_generation IN SHARE MODE;
    RETURN NULL;
  END $$;

  CREATE FUNCTION waybill.inbox_skip_known() RETURNS trigger ${AS_OWNER} AS $$
  DECLARE
    wanted uuid := encode(NEW.key, 'hex');
  BEGIN
    IF EXISTS (SELECT FROM waybill.inbox_key WHERE key = wanted) THEN RETURN NULL; END IF;
    -- Above READ COMMITTED it cannot see what was stored while it waited for its turn. Writing
    -- the key then fails with a serialization error, and the store is tried again.
    IF current_setting('transaction_isolation') <> 'read committed' THEN
      INSERT INTO waybill.inbox_key
      SELECT generation, wanted FROM waybill.inbox_generation WHERE closed_at IS NULL FOR SHARE
      ON CONFLICT DO NOTHING;
      DELETE FROM waybill.inbox_key WHERE key = wanted;
    END IF;
    RETURN NEW;
  END $$`;

// Stores queue behind the wait for this lock, so it is asked for in short tries. Each is longer
// than the default deadlock_timeout, after which Postgres cancels an autovacuum that is in the way.
const TRIGGERS = `
  DO $$
  BEGIN
    SET LOCAL lock_timeout = '1500ms';
    LOOP
      BEGIN
        LOCK waybill.inbox IN SHARE ROW EXCLUSIVE MODE;
        EXIT;
      EXCEPTION WHEN lock_not_available THEN PERFORM pg_sleep(3);
      END;
    END LOOP;
  END $$;
  CREATE TRIGGER take_turn BEFORE INSERT ON waybill.inbox EXECUTE FUNCTION waybill.inbox_take_turn();
  CREATE TRIGGER skip_known BEFORE INSERT ON waybill.inbox
    FOR EACH ROW WHEN (length(NEW.key) = 16) EXECUTE FUNCTION waybill.inbox_skip_known()`;

export class CreateInboxGenerations1798460000000 implements MigrationInterface {
  readonly name = 'CreateInboxGenerations1798460000000';

  async up(runner: QueryRunner): Promise<void> {
    for (const sql of [TABLES, REMEMBER, FORGET, FOR_EARLIER_RELEASE, TRIGGERS]) {
      await runner.query(sql);
    }
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP FUNCTION waybill.inbox_take_turn, waybill.inbox_skip_known, waybill.inbox_remember,
        waybill.inbox_forget, waybill.inbox_next_generation, waybill.inbox_is_outlived CASCADE;
      INSERT INTO waybill.inbox (key) SELECT uuid_send(key) FROM waybill.inbox_key ON CONFLICT DO NOTHING;
      DROP TABLE waybill.inbox_key, waybill.inbox_generation`);
  }
}
