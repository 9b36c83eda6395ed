--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: waybill; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA waybill;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: job; Type: TABLE; Schema: waybill; Owner: -
--

CREATE TABLE waybill.job (
    seq bigint NOT NULL,
    id uuid NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    run_at timestamp with time zone,
    attempts integer DEFAULT 0 NOT NULL,
    starts smallint DEFAULT 0 NOT NULL,
    origin smallint NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    group_key text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    payload text NOT NULL,
    meta text,
    error text
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false', vacuum_index_cleanup='on');


--
-- Name: change_timers(json, uuid[]); Type: FUNCTION; Schema: waybill; Owner: -
--

CREATE FUNCTION waybill.change_timers(changes json, running uuid[]) RETURNS SETOF waybill.job
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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
        ON CONFLICT (split_part(meta, '"', 4) COLLATE "C", type) WHERE starts_with(meta, '{"timer":') DO UPDATE
        SET (seq, id, origin, queue, group_key, meta, payload, due_at) = (DEFAULT, excluded.id,
          excluded.origin, excluded.queue, excluded.group_key, excluded.meta, excluded.payload,
          excluded.due_at)
        WHERE NOT it.keep;
      END IF;
      CONTINUE WHEN it.key IS NULL;

      IF it.keep THEN
        DELETE FROM waybill.delayed_job
        WHERE starts_with(meta, '{"timer":') AND split_part(meta, '"', 4) COLLATE "C" = it.key AND id = it.id AND EXISTS (
          SELECT FROM waybill.delayed_job
          WHERE starts_with(meta, '{"timer":') AND split_part(meta, '"', 4) COLLATE "C" = it.key AND type = ANY (it.names) AND id <> it.id
          UNION ALL SELECT FROM waybill.job
          WHERE starts_with(meta, '{"timer":') AND split_part(meta, '"', 4) COLLATE "C" = it.key AND type = ANY (it.names) AND id <> ALL (running)
        );
        CONTINUE;
      END IF;

      -- A snapshot does not show a timer that has joined its group since. Deleting the row that it
      -- does show then fails the transaction, where the insert above notices nothing.
      IF it.id IS NULL OR cardinality(it.names) > 1
        OR current_setting('transaction_isolation') <> 'read committed' THEN
        DELETE FROM waybill.delayed_job
        WHERE starts_with(meta, '{"timer":') AND split_part(meta, '"', 4) COLLATE "C" = it.key AND type = ANY (it.names) AND id IS DISTINCT FROM it.id;
      END IF;
      RETURN QUERY DELETE FROM waybill.job
      WHERE starts_with(meta, '{"timer":') AND split_part(meta, '"', 4) COLLATE "C" = it.key AND type = ANY (it.names) AND id <> ALL (running)
      RETURNING *;
    END LOOP;
  END $$;


--
-- Name: count_process(); Type: FUNCTION; Schema: waybill; Owner: -
--

CREATE FUNCTION waybill.count_process() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
  BEGIN
    INSERT INTO waybill.process_count (name, running)
    VALUES (coalesce(NEW.name, OLD.name), CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END);
    RETURN NULL;
  END $$;


--
-- Name: fence(bigint[]); Type: FUNCTION; Schema: waybill; Owner: -
--

CREATE FUNCTION waybill.fence(epochs bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$
  BEGIN
    RETURN ARRAY(
      SELECT lease.epoch FROM waybill.lease
      WHERE lease.epoch = ANY (epochs)
        AND (SELECT expires_at FROM waybill.instance WHERE id = lease.owner) > 
  CASE WHEN current_setting('transaction_isolation') = 'read committed'
    THEN clock_timestamp() ELSE now() END
      FOR KEY SHARE
    );
  END $$;


--
-- Name: finish(smallint[], text[], text[], bigint[], bigint[]); Type: FUNCTION; Schema: waybill; Owner: -
--

CREATE FUNCTION waybill.finish(origins smallint[], queues text[], groups text[], seqs bigint[], epochs bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
  DECLARE
    held bigint[] := waybill.fence(epochs);
    ended bigint[];
  BEGIN
    WITH deleted AS (
      DELETE FROM waybill.job
      USING unnest(origins, queues, groups, seqs, epochs) AS it (origin, queue, group_key, seq, epoch)
      WHERE job.origin = ANY (ARRAY[it.origin]) -- not "=": see JOINS_ITS_GROUP
        AND (job.queue, job.group_key, job.seq) = (it.queue, it.group_key, it.seq)
        AND it.epoch = ANY (held)
      RETURNING job.seq
    )
    SELECT array_agg(seq) INTO ended FROM deleted;
    IF cardinality(ended) = cardinality(seqs) THEN RETURN '{}'; END IF;
    RETURN ARRAY(SELECT unnest(seqs) EXCEPT SELECT unnest(ended));
  END $$;


--
-- Name: finish_all(smallint[], text[], text[], bigint[], bigint[]); Type: PROCEDURE; Schema: waybill; Owner: -
--

CREATE PROCEDURE waybill.finish_all(IN origins smallint[], IN queues text[], IN groups text[], IN seqs bigint[], IN epochs bigint[])
    LANGUAGE plpgsql
    AS $$
  BEGIN
    IF waybill.finish(origins, queues, groups, seqs, epochs) <> '{}' THEN
      RAISE 'The jobs are no longer ours' USING ERRCODE = 'WB001';
    END IF;
  END $$;


--
-- Name: finish_one(smallint, text, text, bigint, bigint); Type: FUNCTION; Schema: waybill; Owner: -
--

CREATE FUNCTION waybill.finish_one(smallint, text, text, bigint, held bigint) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $_$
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
  END $_$;


--
-- Name: inbox_forget(interval); Type: FUNCTION; Schema: waybill; Owner: -
--

CREATE FUNCTION waybill.inbox_forget(keep interval) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET lock_timeout TO '1s'
    AS $_$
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
  END $_$;


--
-- Name: inbox_is_outlived(interval); Type: FUNCTION; Schema: waybill; Owner: -
--

CREATE FUNCTION waybill.inbox_is_outlived(keep interval) RETURNS boolean
    LANGUAGE sql
    AS $$
    SELECT pg_relation_size('waybill.inbox') > 0 AND coalesce(max(received_at) < now() - keep, true)
    FROM waybill.inbox
  $$;


--
-- Name: inbox_next_generation(interval); Type: FUNCTION; Schema: waybill; Owner: -
--

CREATE FUNCTION waybill.inbox_next_generation(keep interval) RETURNS smallint
    LANGUAGE sql
    AS $$
    SELECT generation FROM waybill.inbox_generation
    WHERE closed_at <= now() - keep
      AND (SELECT max(closed_at) FROM waybill.inbox_generation) <= now() - keep / 3
    ORDER BY closed_at, generation LIMIT 1
  $$;


--
-- Name: inbox_remember(uuid[], double precision, double precision); Type: FUNCTION; Schema: waybill; Owner: -
--

CREATE FUNCTION waybill.inbox_remember(keys uuid[], earliest double precision, latest double precision) RETURNS uuid[]
    LANGUAGE plpgsql
    AS $$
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
  END $$;


--
-- Name: inbox_skip_known(); Type: FUNCTION; Schema: waybill; Owner: -
--

CREATE FUNCTION waybill.inbox_skip_known() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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
  END $$;


--
-- Name: inbox_take_turn(); Type: FUNCTION; Schema: waybill; Owner: -
--

CREATE FUNCTION waybill.inbox_take_turn() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  BEGIN
    LOCK waybill.inbox_generation IN SHARE MODE;
    RETURN NULL;
  END $$;


--
-- Name: process; Type: TABLE; Schema: waybill; Owner: -
--

CREATE TABLE waybill.process (
    started_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    ended_at timestamp with time zone,
    kept integer DEFAULT 0 NOT NULL,
    origin smallint NOT NULL,
    group_key text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL,
    state text NOT NULL
)
WITH (fillfactor='85');


--
-- Name: read_process(smallint, text, text); Type: FUNCTION; Schema: waybill; Owner: -
--

CREATE FUNCTION waybill.read_process(smallint, text, text) RETURNS SETOF waybill.process
    LANGUAGE plpgsql STABLE ROWS 1
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $_$
  BEGIN
    RETURN QUERY SELECT * FROM waybill.process WHERE (origin, group_key, name) = ($1, $2, $3);
  END $_$;


--
-- Name: release_early(smallint, text, text, uuid); Type: FUNCTION; Schema: waybill; Owner: -
--

CREATE FUNCTION waybill.release_early(smallint, text, text, uuid) RETURNS integer
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $_$
  DECLARE
    moved integer;
  BEGIN
    -- Or one could join the group unseen, while the next statement runs.
    PERFORM FROM waybill.delayed_job WHERE (origin, group_key, queue) = ($1, $2, $3) AND starts_with(meta, '{"waited":"early"') FOR UPDATE;
    WITH joined AS (DELETE FROM waybill.job WHERE (origin, group_key, queue) = ($1, $2, $3) AND starts_with(meta, '{"waited":"early"') AND id <> $4 RETURNING *),
      delayed AS (DELETE FROM waybill.delayed_job WHERE (origin, group_key, queue) = ($1, $2, $3) AND starts_with(meta, '{"waited":"early"') RETURNING *)
    INSERT INTO waybill.job (origin, group_key, queue, id, type, payload, meta)
    SELECT $1, $2, $3, id, type, payload, regexp_replace(meta, 'early', 'kept') FROM (
      SELECT 1 AS part, seq, id, type, payload, meta FROM joined
      UNION ALL SELECT 2, seq, id, type, payload, meta FROM delayed
    ) AS early ORDER BY part, seq;
    GET DIAGNOSTICS moved = ROW_COUNT;
    RETURN moved;
  END $_$;


--
-- Name: save_process(smallint, text, text, text, text, integer); Type: FUNCTION; Schema: waybill; Owner: -
--

CREATE FUNCTION waybill.save_process(smallint, text, text, text, text, integer) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $_$
  BEGIN
    UPDATE waybill.process SET status = $4, state = $5, kept = $6,
      ended_at = CASE WHEN $4 = 'ended' THEN coalesce(ended_at, clock_timestamp()) END
    WHERE (origin, group_key, name) = ($1, $2, $3);
  END $_$;


--
-- Name: entry; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.entry (
    serial integer NOT NULL,
    type text NOT NULL,
    key text NOT NULL,
    n integer NOT NULL,
    payload text NOT NULL,
    job uuid NOT NULL,
    attempt integer NOT NULL,
    source text,
    instance text NOT NULL,
    context text
);


--
-- Name: entry_serial_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.entry_serial_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: entry_serial_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.entry_serial_seq OWNED BY public.entry.serial;


--
-- Name: migrations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.migrations (
    id integer NOT NULL,
    "timestamp" bigint NOT NULL,
    name character varying NOT NULL
);


--
-- Name: migrations_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.migrations_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: migrations_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.migrations_id_seq OWNED BY public.migrations.id;


--
-- Name: consumer_start; Type: TABLE; Schema: waybill; Owner: -
--

CREATE TABLE waybill.consumer_start (
    topic text NOT NULL COLLATE pg_catalog."C",
    consumer_group text NOT NULL COLLATE pg_catalog."C",
    topic_id text,
    offsets jsonb NOT NULL
);


--
-- Name: dead_job; Type: TABLE; Schema: waybill; Owner: -
--

CREATE TABLE waybill.dead_job (
    seq bigint NOT NULL,
    id uuid NOT NULL,
    died_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    origin smallint NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    group_key text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    payload bytea,
    meta text,
    error text NOT NULL
);


--
-- Name: dead_job_seq_seq; Type: SEQUENCE; Schema: waybill; Owner: -
--

ALTER TABLE waybill.dead_job ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME waybill.dead_job_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: delayed_job; Type: TABLE; Schema: waybill; Owner: -
--

CREATE TABLE waybill.delayed_job (
    seq bigint NOT NULL,
    id uuid NOT NULL,
    due_at timestamp with time zone NOT NULL,
    origin smallint NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    group_key text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    payload text NOT NULL,
    meta text
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false', vacuum_index_cleanup='on');


--
-- Name: delayed_job_seq_seq; Type: SEQUENCE; Schema: waybill; Owner: -
--

ALTER TABLE waybill.delayed_job ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME waybill.delayed_job_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: held_group; Type: TABLE; Schema: waybill; Owner: -
--

CREATE TABLE waybill.held_group (
    origin smallint NOT NULL,
    queue text NOT NULL COLLATE pg_catalog."C",
    group_key text NOT NULL COLLATE pg_catalog."C",
    last_seq bigint NOT NULL
);


--
-- Name: inbox; Type: TABLE; Schema: waybill; Owner: -
--

CREATE TABLE waybill.inbox (
    key bytea NOT NULL,
    received_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: inbox_generation; Type: TABLE; Schema: waybill; Owner: -
--

CREATE TABLE waybill.inbox_generation (
    generation smallint NOT NULL,
    closed_at timestamp with time zone,
    sent_until double precision DEFAULT '-Infinity'::double precision NOT NULL
);


--
-- Name: inbox_key; Type: TABLE; Schema: waybill; Owner: -
--

CREATE TABLE waybill.inbox_key (
    generation smallint NOT NULL,
    key uuid NOT NULL
)
PARTITION BY LIST (generation);


--
-- Name: inbox_key_0; Type: TABLE; Schema: waybill; Owner: -
--

CREATE TABLE waybill.inbox_key_0 (
    generation smallint NOT NULL,
    key uuid NOT NULL
);


--
-- Name: inbox_key_1; Type: TABLE; Schema: waybill; Owner: -
--

CREATE TABLE waybill.inbox_key_1 (
    generation smallint NOT NULL,
    key uuid NOT NULL
);


--
-- Name: inbox_key_2; Type: TABLE; Schema: waybill; Owner: -
--

CREATE TABLE waybill.inbox_key_2 (
    generation smallint NOT NULL,
    key uuid NOT NULL
);


--
-- Name: inbox_key_3; Type: TABLE; Schema: waybill; Owner: -
--

CREATE TABLE waybill.inbox_key_3 (
    generation smallint NOT NULL,
    key uuid NOT NULL
);


--
-- Name: instance; Type: TABLE; Schema: waybill; Owner: -
--

CREATE TABLE waybill.instance (
    id text NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    assigned smallint[] NOT NULL
)
WITH (fillfactor='10');


--
-- Name: job_seq_seq; Type: SEQUENCE; Schema: waybill; Owner: -
--

ALTER TABLE waybill.job ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME waybill.job_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: key_spread; Type: TABLE; Schema: waybill; Owner: -
--

CREATE TABLE waybill.key_spread (
    topic text NOT NULL COLLATE pg_catalog."C",
    partitions integer NOT NULL
);


--
-- Name: lease_epoch; Type: SEQUENCE; Schema: waybill; Owner: -
--

CREATE SEQUENCE waybill.lease_epoch
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: lease; Type: TABLE; Schema: waybill; Owner: -
--

CREATE TABLE waybill.lease (
    origin smallint NOT NULL,
    epoch bigint DEFAULT nextval('waybill.lease_epoch'::regclass) NOT NULL,
    owner text,
    released_at timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    probation_until timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL
)
WITH (fillfactor='50');


--
-- Name: migration; Type: TABLE; Schema: waybill; Owner: -
--

CREATE TABLE waybill.migration (
    id integer NOT NULL,
    "timestamp" bigint NOT NULL,
    name character varying NOT NULL
);


--
-- Name: migration_id_seq; Type: SEQUENCE; Schema: waybill; Owner: -
--

CREATE SEQUENCE waybill.migration_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: migration_id_seq; Type: SEQUENCE OWNED BY; Schema: waybill; Owner: -
--

ALTER SEQUENCE waybill.migration_id_seq OWNED BY waybill.migration.id;


--
-- Name: process_count; Type: TABLE; Schema: waybill; Owner: -
--

CREATE TABLE waybill.process_count (
    seq bigint NOT NULL,
    running bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C"
)
WITH (vacuum_truncate='false', vacuum_index_cleanup='on');


--
-- Name: process_count_seq_seq; Type: SEQUENCE; Schema: waybill; Owner: -
--

ALTER TABLE waybill.process_count ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME waybill.process_count_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: recurring_job; Type: TABLE; Schema: waybill; Owner: -
--

CREATE TABLE waybill.recurring_job (
    type text NOT NULL COLLATE pg_catalog."C",
    last_tick timestamp with time zone NOT NULL
);


--
-- Name: topic_id; Type: TABLE; Schema: waybill; Owner: -
--

CREATE TABLE waybill.topic_id (
    topic text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    is_first boolean NOT NULL
);


--
-- Name: inbox_key_0; Type: TABLE ATTACH; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.inbox_key ATTACH PARTITION waybill.inbox_key_0 FOR VALUES IN ('0');


--
-- Name: inbox_key_1; Type: TABLE ATTACH; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.inbox_key ATTACH PARTITION waybill.inbox_key_1 FOR VALUES IN ('1');


--
-- Name: inbox_key_2; Type: TABLE ATTACH; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.inbox_key ATTACH PARTITION waybill.inbox_key_2 FOR VALUES IN ('2');


--
-- Name: inbox_key_3; Type: TABLE ATTACH; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.inbox_key ATTACH PARTITION waybill.inbox_key_3 FOR VALUES IN ('3');


--
-- Name: entry serial; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.entry ALTER COLUMN serial SET DEFAULT nextval('public.entry_serial_seq'::regclass);


--
-- Name: migrations id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.migrations ALTER COLUMN id SET DEFAULT nextval('public.migrations_id_seq'::regclass);


--
-- Name: migration id; Type: DEFAULT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.migration ALTER COLUMN id SET DEFAULT nextval('waybill.migration_id_seq'::regclass);


--
-- Data for Name: entry; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance, context) VALUES (1, 'message:ledger-in', 'first-release', 1, '{"key":"first-release","n":1}', '66e92522-a4c0-49bc-895b-22131295afa6', 1, '["ledger-in",1,"0",{"ce_id":"first-release"}]', 'vm-7796-c2e8c2', NULL);
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance, context) VALUES (2, 'message:ledger-in', 'first-release', 2, '{"key":"first-release","n":2}', 'e60f8f1c-b0b1-44ee-ac87-fa5b519410d0', 1, '["ledger-in",1,"1",{}]', 'vm-7796-c2e8c2', NULL);
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance, context) VALUES (3, 'message:ledger-in', 'generation-0', 1, '{"key":"generation-0","n":1}', 'cdf06ad1-8af8-489f-81f9-4e622ac98527', 1, '["ledger-in",1,"2",{"ce_id":"generation-0"}]', '7828', '{}');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance, context) VALUES (4, 'message:ledger-in', 'generation-0', 2, '{"key":"generation-0","n":2}', '2f3d40a5-1d29-4fb8-9ce9-58f7a32f67a7', 1, '["ledger-in",1,"3",{}]', '7828', '{}');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance, context) VALUES (5, 'hourly', 'hourly', 0, '{"key":"hourly","n":0,"at":"2026-12-27T16:00:00.000Z"}', 'd4b21a2b-36e1-4421-8e81-a005af17a8b1', 1, NULL, '7859', '{}');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance, context) VALUES (6, 'message:ledger-in', 'generation-1', 1, '{"key":"generation-1","n":1}', '2c63cbfc-7621-4754-89bb-8d2efa0bf7ba', 1, '["ledger-in",1,"4",{"ce_id":"generation-1"}]', '7859', '{}');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance, context) VALUES (7, 'message:ledger-in', 'generation-1', 2, '{"key":"generation-1","n":2}', '6add0f00-0c91-4019-bcc9-916ed7495365', 1, '["ledger-in",1,"5",{}]', '7859', '{}');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance, context) VALUES (8, 'hourly', 'hourly', 0, '{"key":"hourly","n":0,"at":"2026-12-28T14:00:00.000Z"}', '8c289529-64da-4f1d-8054-684fe06e3998', 1, NULL, '7892', '{}');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance, context) VALUES (9, 'hourly', 'hourly', 0, '{"key":"hourly","n":0,"at":"2026-12-29T03:00:00.000Z"}', '55f56458-dd25-47f4-804c-bfbe84dfcaf4', 1, NULL, '7919', '{}');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance, context) VALUES (10, 'message:ledger-in', 'generation-2', 1, '{"key":"generation-2","n":1}', 'a86a535c-af46-4138-ad7d-615c50472953', 1, '["ledger-in",1,"6",{"ce_id":"generation-2"}]', '7919', '{}');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance, context) VALUES (11, 'message:ledger-in', 'generation-2', 2, '{"key":"generation-2","n":2}', 'c4591f93-6de6-4799-af95-2c48d4e83dcf', 1, '["ledger-in",1,"7",{}]', '7919', '{}');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance, context) VALUES (12, 'message:ledger-in', 'read-with-id', 1, '{"key":"read-with-id","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', 'a9274105-b9dc-4e19-93cc-e9423f8707c1', 1, '["ledger-in",0,"0",{"ce_id":"id-1","traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}]', '7950', '{}');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance, context) VALUES (13, 'message:ledger-in', 'read-with-id', 2, '{"key":"read-with-id","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', 'e0655f64-8b9e-49c9-9e01-57d8089c0565', 1, '["ledger-in",0,"1",{"ce_id":"id-2","traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}]', '7950', '{}');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance, context) VALUES (14, 'message:ledger-in', 'read-with-source', 1, '{"key":"read-with-source","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', 'ce5e5906-2a43-4f22-bbb3-33f20139135e', 1, '["ledger-in",0,"3",{"ce_id":"id-1","ce_source":"elsewhere","traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}]', '7950', '{}');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance, context) VALUES (15, 'message:ledger-in', 'read-without-id', 1, '{"key":"read-without-id","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '1f3f8acb-f038-4262-956c-5370f5fb3fa7', 1, '["ledger-in",0,"6",{"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}]', '7950', '{}');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance, context) VALUES (16, 'message:ledger-in', 'read-with-id', 3, '{"key":"read-with-id","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', 'acd0714f-06a4-4030-8e6a-90d3b742600d', 1, '["ledger-in",0,"2",{"ce_id":"id-3","traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}]', '7950', '{}');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance, context) VALUES (17, 'message:ledger-in', 'read-with-source', 2, '{"key":"read-with-source","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', 'c103aee5-158b-426c-8bf5-192fca00eed8', 1, '["ledger-in",0,"4",{"ce_id":"id-2","ce_source":"elsewhere","traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}]', '7950', '{}');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance, context) VALUES (18, 'message:ledger-in', 'read-without-id', 2, '{"key":"read-without-id","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '3e2aa79d-75dd-4499-bac5-0d51adced5d4', 1, '["ledger-in",0,"7",{"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}]', '7950', '{}');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance, context) VALUES (19, 'message:ledger-in', 'read-with-source', 3, '{"key":"read-with-source","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', 'a5015516-d50c-48d5-ae09-3f0225e8cdda', 1, '["ledger-in",0,"5",{"ce_id":"id-3","ce_source":"elsewhere","traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}]', '7950', '{}');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance, context) VALUES (20, 'message:ledger-in', 'read-without-id', 3, '{"key":"read-without-id","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '6f6132a4-9ce9-4e83-ac3e-f3c2e56d542d', 1, '["ledger-in",0,"8",{"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}]', '7950', '{}');


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.migrations (id, "timestamp", name) VALUES (1, 1798200000000, 'CreateEntry1798200000000');
INSERT INTO public.migrations (id, "timestamp", name) VALUES (2, 1798500000000, 'AddContext1798500000000');


--
-- Data for Name: consumer_start; Type: TABLE DATA; Schema: waybill; Owner: -
--



--
-- Data for Name: dead_job; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.dead_job (seq, id, died_at, attempts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (1, '5aba0dbd-ca99-4850-8bf3-049b92062cab', '2026-12-27 15:06:13.216381+00', 1, 79, 'process:errand', 'early-dead', 'process:errand:message:ledger-notes', '\x7b226b6579223a226561726c792d64656164222c226e223a317d', '{"waited":"early","source":{"topic":"ledger-notes","partition":3,"offset":"0","timestamp":"1798589166432","key":"early-dead","headers":{}}}', 'No process "errand" with this id started within 1d of the message, or it ended and is forgotten');
INSERT INTO waybill.dead_job (seq, id, died_at, attempts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (2, 'bf0eed7a-d176-4a98-bf36-2034124909f2', '2026-12-30 00:07:10.601402+00', 0, 59, 'default', 'message-invalid', 'message:ledger-in', '\x7b226b6579223a226d6573736167652d696e76616c6964222c226e223a226f6e65227d', '{"source":{"topic":"ledger-in","partition":0,"offset":"12","timestamp":"1767225600012","key":"message-invalid","headers":{"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}},"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}', 'Invalid message for topic "ledger-in": n: Invalid input: expected number, received string');
INSERT INTO waybill.dead_job (seq, id, died_at, attempts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (3, 'd58dfc2c-a784-48b6-a11e-ead97d241877', '2026-12-30 00:07:10.601452+00', 0, 85, 'default', 'refused-bytes', 'message:ledger-in', '\xff00fe', '{"source":{"topic":"ledger-in","partition":2,"offset":"0","timestamp":"1767225600000","key":"refused-bytes","headers":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}},"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', 'The encoded data was not valid for encoding utf-8');
INSERT INTO waybill.dead_job (seq, id, died_at, attempts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (4, '8defce20-6844-424a-b38d-e1275c140289', '2026-12-30 00:07:10.601464+00', 0, 83, 'default', 'refused-text', 'message:ledger-in', '\x6e6f204a534f4e', '{"source":{"topic":"ledger-in","partition":2,"offset":"1","timestamp":"1767225600001","key":"refused-text","headers":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}},"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', 'Invalid message for topic "ledger-in": Unexpected token ''o'', "no JSON" is not valid JSON');
INSERT INTO waybill.dead_job (seq, id, died_at, attempts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (5, '18e647f7-1428-4efa-b574-02878517c39a', '2026-12-30 00:07:10.601474+00', 0, 25, 'default', 'refused-tombstone', 'message:ledger-in', NULL, '{"source":{"topic":"ledger-in","partition":2,"offset":"2","timestamp":"1767225600002","key":"refused-tombstone","headers":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}},"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', 'Invalid message for topic "ledger-in": Invalid input: expected object, received null (it is a tombstone, and the schema is not nullable)');
INSERT INTO waybill.dead_job (seq, id, died_at, attempts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (6, '081894ab-eff2-480b-bf34-77abbf4948b6', '2026-12-30 00:07:10.601489+00', 0, 55, 'default', 'refused-then', 'message:ledger-in', '\x7b226b6579223a22726566757365642d7468656e222c226e223a312c226661756c74223a22756e7265616461626c65227d', '{"source":{"topic":"ledger-in","partition":2,"offset":"3","timestamp":"1767225600003","key":"refused-then","headers":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}},"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', 'Invalid message for topic "ledger-in": Only a later release reads this');
INSERT INTO waybill.dead_job (seq, id, died_at, attempts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (7, '6c8f6a5a-6b9c-4c62-bc53-bb640cacda40', '2026-12-30 00:07:10.83375+00', 1, 44, 'chores', 'dead', 'chore', '\x7b226b6579223a2264656164222c226e223a312c2274657874223a2254c3b56e752773205c22c3bc5c22205c5c205c753030303020f09f9a9a222c226661756c74223a227065726d616e656e74227d', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', 'Failed for good');
INSERT INTO waybill.dead_job (seq, id, died_at, attempts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (8, '11b9fd9f-76c7-47f2-968f-d6d73bd89047', '2026-12-30 00:07:14.026091+00', 1, 14, 'chores', 'timer-dead-replay', 'chore', '\x7b226b6579223a2274696d65722d646561642d7265706c6179222c226e223a312c2274657874223a2254c3b56e752773205c22c3bc5c22205c5c205c753030303020f09f9a9a222c226661756c74223a227065726d616e656e74227d', '{"timer":"HQTu37QvKp5_ZrzRGFvIJs","context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', 'Failed for good');


--
-- Data for Name: delayed_job; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.delayed_job (seq, id, due_at, origin, queue, group_key, type, payload, meta) OVERRIDING SYSTEM VALUE VALUES (4, 'faa220e9-32a6-4756-831a-7fcfaa7b9d30', '2026-12-30 02:06:21.376264+00', 42, 'process:errand', 'early-expiring', 'process:errand:message:ledger-notes', '{"key":"early-expiring","n":1}', '{"waited":"early","source":{"topic":"ledger-notes","partition":2,"offset":"0","timestamp":"1798589180873","key":"early-expiring","headers":{}}}');
INSERT INTO waybill.delayed_job (seq, id, due_at, origin, queue, group_key, type, payload, meta) OVERRIDING SYSTEM VALUE VALUES (5, 'bb7c4bbd-b969-4027-be87-863aefa1d98f', '2026-12-30 00:37:10.743275+00', 47, 'default', 'delayed', 'step', '{"key":"delayed","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}');
INSERT INTO waybill.delayed_job (seq, id, due_at, origin, queue, group_key, type, payload, meta) OVERRIDING SYSTEM VALUE VALUES (6, 'edb379c6-9037-44ae-8723-b9aa5e4562ea', '2026-12-30 00:37:10.743275+00', 47, 'default', 'delayed', 'step', '{"key":"delayed","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}');
INSERT INTO waybill.delayed_job (seq, id, due_at, origin, queue, group_key, type, payload, meta) OVERRIDING SYSTEM VALUE VALUES (7, '35b5867f-2b37-444c-b254-2e910a019d41', '2026-12-30 00:37:10.743275+00', 47, 'default', 'delayed', 'step', '{"key":"delayed","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}');
INSERT INTO waybill.delayed_job (seq, id, due_at, origin, queue, group_key, type, payload, meta) OVERRIDING SYSTEM VALUE VALUES (8, '40bb4dcc-b09e-4c94-ba2f-214cf5f4ca3d', '2027-01-09 00:07:10.743275+00', 43, 'default', 'far-off', 'step', '{"key":"far-off","n":1}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}');
INSERT INTO waybill.delayed_job (seq, id, due_at, origin, queue, group_key, type, payload, meta) OVERRIDING SYSTEM VALUE VALUES (9, '9359cf1a-c1b8-409f-8b21-d266dabb0271', '2027-01-09 00:07:13.481772+00', 59, 'default', 'timer-delayed-cancel', 'step', '{"key":"timer-delayed-cancel","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"timer":"m-SY9ubS9dmEYj3k9_sQfM","context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}');
INSERT INTO waybill.delayed_job (seq, id, due_at, origin, queue, group_key, type, payload, meta) OVERRIDING SYSTEM VALUE VALUES (10, 'f975e98a-9bda-4f27-b24f-9bae7cd183b6', '2027-01-09 00:07:13.481772+00', 10, 'default', 'timer-delayed-replace', 'step', '{"key":"timer-delayed-replace","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"timer":"phg8qk2r4lTKlawZyKTMt0","context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}');
INSERT INTO waybill.delayed_job (seq, id, due_at, origin, queue, group_key, type, payload, meta) OVERRIDING SYSTEM VALUE VALUES (11, '67e4a6e0-d306-4848-be1a-78bd304d024b', '2027-01-09 00:07:13.481772+00', 97, 'default', 'timer-delayed-keep', 'step', '{"key":"timer-delayed-keep","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"timer":"X2G5S6ADR3s0dsU-3DvnbR","context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}');
INSERT INTO waybill.delayed_job (seq, id, due_at, origin, queue, group_key, type, payload, meta) OVERRIDING SYSTEM VALUE VALUES (21, 'cd0e6284-7753-40a3-9432-de708ee373cf', '2026-12-30 00:37:13.481772+00', 1, 'default', 'timer-delayed-fire', 'step', '{"key":"timer-delayed-fire","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"timer":"7asAcNbMsns-BDy5oiYxKt","context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}');
INSERT INTO waybill.delayed_job (seq, id, due_at, origin, queue, group_key, type, payload, meta) OVERRIDING SYSTEM VALUE VALUES (27, '5135093e-8048-4afc-91bf-444ea1af87cb', '2027-01-09 00:07:14.354414+00', 84, 'process:errand', 'to-close', 'process:errand:timer:expire', '{"id":"to-close","payload":{"reason":"in time"}}', '{"timer":"EMADrwxkRoSrdCEMmVH8rG"}');
INSERT INTO waybill.delayed_job (seq, id, due_at, origin, queue, group_key, type, payload, meta) OVERRIDING SYSTEM VALUE VALUES (23, '205804f7-4d8e-4b10-8cab-d43772528851', '2026-12-31 00:07:14.290245+00', 6, 'process:errand', 'early', 'process:errand:message:ledger-notes', '{"key":"early","n":1}', '{"waited":"early","source":{"topic":"ledger-notes","partition":2,"offset":"3","timestamp":"1798589234186","key":"early","headers":{}}}');
INSERT INTO waybill.delayed_job (seq, id, due_at, origin, queue, group_key, type, payload, meta) OVERRIDING SYSTEM VALUE VALUES (24, 'ed4f43fb-5c5a-492e-8ed0-75ab2aac9e3c', '2026-12-31 00:07:14.326325+00', 6, 'process:errand', 'early', 'process:errand:message:ledger-notes', '{"key":"early","n":2}', '{"waited":"early","source":{"topic":"ledger-notes","partition":2,"offset":"4","timestamp":"1798589234186","key":"early","headers":{}}}');
INSERT INTO waybill.delayed_job (seq, id, due_at, origin, queue, group_key, type, payload, meta) OVERRIDING SYSTEM VALUE VALUES (25, '102afff5-3044-49ed-a9b3-bea0cba7353a', '2026-12-31 00:07:14.337036+00', 6, 'process:errand', 'early', 'process:errand:message:ledger-notes', '{"key":"early","n":3}', '{"waited":"early","source":{"topic":"ledger-notes","partition":2,"offset":"5","timestamp":"1798589234186","key":"early","headers":{}}}');
INSERT INTO waybill.delayed_job (seq, id, due_at, origin, queue, group_key, type, payload, meta) OVERRIDING SYSTEM VALUE VALUES (26, 'ee1fe7ce-58ef-49c8-8f1d-42099690e1dc', '2027-01-09 00:07:14.341479+00', 22, 'process:errand', 'to-hurry', 'process:errand:timer:expire', '{"id":"to-hurry","payload":{"reason":"in time"}}', '{"timer":"kq3isty51kGzlAMDnO-sR7"}');
INSERT INTO waybill.delayed_job (seq, id, due_at, origin, queue, group_key, type, payload, meta) OVERRIDING SYSTEM VALUE VALUES (28, 'ffaab66b-5957-453b-9ce2-ac51fde32019', '2027-01-09 00:07:14.359458+00', 1, 'process:errand', 'nudged', 'process:errand:timer:expire', '{"id":"nudged","payload":{"reason":"in time"}}', '{"timer":"Cla-0OAW2nR44G8OqUNWEV"}');
INSERT INTO waybill.delayed_job (seq, id, due_at, origin, queue, group_key, type, payload, meta) OVERRIDING SYSTEM VALUE VALUES (29, '9f767756-5702-449f-a406-0263eef9c9e4', '2026-12-30 00:37:14.359458+00', 1, 'process:errand', 'nudged', 'process:errand:timer:nudge', '{"id":"nudged","payload":{}}', '{"timer":"Cla-0OAW2nR44G8OqUNWEV"}');
INSERT INTO waybill.delayed_job (seq, id, due_at, origin, queue, group_key, type, payload, meta) OVERRIDING SYSTEM VALUE VALUES (33, 'e21bad4d-472c-4959-95ef-efd2c5b610cc', '2027-01-09 00:07:14.446341+00', 55, 'process:errand', 'let-in', 'process:errand:timer:expire', '{"id":"let-in","payload":{"reason":"in time"}}', '{"timer":"BiXB7q_wj7Db0nbNeDWUpC"}');


--
-- Data for Name: held_group; Type: TABLE DATA; Schema: waybill; Owner: -
--



--
-- Data for Name: inbox; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.inbox (key, received_at) VALUES ('\x2c8437641acc429e46413b3c0a7e411f', '2026-12-25 06:05:58.847879+00');
INSERT INTO waybill.inbox (key, received_at) VALUES ('\xde5e707306eced2129d2f85d6e6625f3', '2026-12-25 06:05:58.847879+00');


--
-- Data for Name: inbox_generation; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.inbox_generation (generation, closed_at, sent_until) VALUES (3, '2026-12-25 06:06:05.651124+00', '-Infinity');
INSERT INTO waybill.inbox_generation (generation, closed_at, sent_until) VALUES (0, '2026-12-27 15:06:13.052916+00', 1798592766432);
INSERT INTO waybill.inbox_generation (generation, closed_at, sent_until) VALUES (1, '2026-12-30 00:06:27.891366+00', 1798592773541);
INSERT INTO waybill.inbox_generation (generation, closed_at, sent_until) VALUES (2, NULL, 1798592834186);


--
-- Data for Name: inbox_key_0; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.inbox_key_0 (generation, key) VALUES (0, '4705e66e-8f8f-91e5-39cd-da3994a66c8e');
INSERT INTO waybill.inbox_key_0 (generation, key) VALUES (0, 'b612aacc-0902-1229-7e45-e86eaafef5b7');
INSERT INTO waybill.inbox_key_0 (generation, key) VALUES (0, 'b368bb9e-9c37-7a35-492d-74551b54f5ca');


--
-- Data for Name: inbox_key_1; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.inbox_key_1 (generation, key) VALUES (1, '0f836fd0-15f6-e218-06ef-4357589de35d');
INSERT INTO waybill.inbox_key_1 (generation, key) VALUES (1, 'faab2020-76e8-0d54-bfa0-ab134fe20be4');
INSERT INTO waybill.inbox_key_1 (generation, key) VALUES (1, '42f82736-4d14-df2d-5a05-f8715eec29bb');
INSERT INTO waybill.inbox_key_1 (generation, key) VALUES (1, '57f48926-88b1-7095-1a34-a4afe1e547cd');
INSERT INTO waybill.inbox_key_1 (generation, key) VALUES (1, 'b3dbd82a-af49-e739-7d64-a30dbf399502');
INSERT INTO waybill.inbox_key_1 (generation, key) VALUES (1, 'dcb582d9-ee5c-1d51-82f2-f4b87cf9a9f2');


--
-- Data for Name: inbox_key_2; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '45977137-f34a-3e96-7d56-93ad9102c183');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, 'edb3ea47-5b07-4653-4ba9-9cac162fb710');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '012a84c5-a7aa-1a0e-ca7a-5a04c972cd5c');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '11cb863c-613b-5007-4a26-ca367e80f22d');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '1a2063f2-a189-8c98-f25a-763624f10648');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '1b492914-6be7-39e1-a57d-d6daec228b3e');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '6dfb214c-5171-22e4-e920-36145db11484');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '74e9f54b-0c4f-c7ed-6afd-eebb072a71a5');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '7855919d-2fa3-53bc-6f5d-63fbecae0393');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '84c4e86e-df06-03c0-d56f-c2d8acacd8e4');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '851060d5-f84b-26d1-4578-4149264d9708');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '9c84e816-5215-2e6e-e446-a9961d3c8553');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, 'b34384d2-6821-66d7-7864-49feb636545d');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, 'c073cda7-c241-2ee1-99c8-e2e1007f0806');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, 'c4b49ce0-0648-a81b-a0fb-8b4cfdae12f1');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, 'c552b04a-3835-b491-9f03-e0592502c70e');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, 'da332594-585f-b7df-46b2-765c5f071c62');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, 'deca835e-35bb-ab35-46c4-cd97bd36d6b2');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, 'ef903eb3-c741-77e9-c72a-fc8f231d2ec1');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '0a42dcab-a2f3-e235-6a73-0f5ddc26a285');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '1952e18a-364b-7281-d242-8ae986b540d5');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '1d50ccee-546c-a84e-22b3-3bdf0b27536d');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '32bcbdb2-6e34-e92e-b434-fed278dc6cd8');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '32f057ad-d338-4c7d-e483-1c8ff9dd0ebe');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '40b5b2ae-bf63-c8bc-03fe-ebc43bcbfc2f');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '44061ebb-526a-13c4-f868-aa64182515b2');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '48996f59-b01f-6a6d-4df5-e4d96234414c');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '4be4b314-2b21-b035-1f29-2127ff7f029b');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '4d02a20b-bfff-ee61-0a76-f752b57cedb6');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '5b3dd8e5-3dda-9a1b-29e6-d5cecce791c9');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '62dfd95c-560a-5952-7590-2a1d21091a30');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '8b7eec20-8a45-77bb-41dc-e367d890a349');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, '8b94a324-f633-e0a1-8b7b-0665ec3a7499');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, 'a350b1e2-922f-6b99-bdf9-3404895b7336');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, 'b7fe5269-4a87-f2c1-95eb-44b163a1a27b');
INSERT INTO waybill.inbox_key_2 (generation, key) VALUES (2, 'd7e9eed2-5ad4-5c49-7508-27f9f07a470b');


--
-- Data for Name: inbox_key_3; Type: TABLE DATA; Schema: waybill; Owner: -
--



--
-- Data for Name: instance; Type: TABLE DATA; Schema: waybill; Owner: -
--



--
-- Data for Name: job; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (12, '587cb45e-1ec3-4f25-bf3b-1b30d7e3500f', '2026-12-27 15:06:13.875428+00', 'infinity', 1, 0, 73, 'process:errand', 'early-overtaken', 'process:errand:start', '{"id":"early-overtaken","payload":null}', '{"context":{"x-correlation-id":"4633afa1-92e5-4bfe-b699-8aae56998c3b"}}', 'Failed for good');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (13, 'e0396456-81aa-4924-ab1a-f346217201cf', '2026-12-27 15:06:13.9039+00', NULL, 0, 0, 73, 'process:errand', 'early-overtaken', 'message:ledger-notes', '{"key":"early-overtaken","n":3}', '{"source":{"topic":"ledger-notes","partition":1,"offset":"2","timestamp":"1798589173880","key":"early-overtaken","headers":{}}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (15, '07c69da2-7ac1-472c-833d-e5a21375fe10', '2026-12-29 02:06:21.069991+00', NULL, 0, 0, 73, 'process:errand', 'early-overtaken', 'process:errand:message:ledger-notes', '{"key":"early-overtaken","n":1}', '{"waited":"early","source":{"topic":"ledger-notes","partition":1,"offset":"0","timestamp":"1798589173541","key":"early-overtaken","headers":{}}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (30, '62644c5f-b48f-4ede-b4bd-b9870450c32f', '2026-12-30 00:07:10.601656+00', '2026-12-30 00:36:37.200723+00', 1, 0, 16, 'default', 'message-retrying', 'message:ledger-in', '{"key":"message-retrying","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚","fault":"error"}', '{"source":{"topic":"ledger-in","partition":0,"offset":"9","timestamp":"1767225600009","key":"message-retrying","headers":{"x-note":"Tõnu''s \"ü\" \\ \u0000 🚚","x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}","traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}},"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01","context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', 'Failed for now');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (16, '91e2d84c-67a2-4a13-9f0b-16312d06dea9', '2026-12-29 02:06:21.070077+00', NULL, 0, 0, 73, 'process:errand', 'early-overtaken', 'process:errand:message:ledger-notes', '{"key":"early-overtaken","n":2}', '{"waited":"early","source":{"topic":"ledger-notes","partition":1,"offset":"1","timestamp":"1798589173541","key":"early-overtaken","headers":{}}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (31, 'd094c3f2-2de8-4209-9f43-d052683335f8', '2026-12-30 00:07:10.601662+00', NULL, 0, 0, 16, 'default', 'message-retrying', 'message:ledger-in', '{"key":"message-retrying","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"source":{"topic":"ledger-in","partition":0,"offset":"10","timestamp":"1767225600010","key":"message-retrying","headers":{"x-note":"Tõnu''s \"ü\" \\ \u0000 🚚","x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}","traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}},"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01","context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (32, '9bfc8ea1-5429-460c-b5df-b90dbf855cdf', '2026-12-30 00:07:10.601668+00', NULL, 0, 0, 16, 'default', 'message-retrying', 'message:ledger-in', '{"key":"message-retrying","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"source":{"topic":"ledger-in","partition":0,"offset":"11","timestamp":"1767225600011","key":"message-retrying","headers":{"x-note":"Tõnu''s \"ü\" \\ \u0000 🚚","x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}","traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}},"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01","context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (34, '4817a97f-a24f-45dc-864e-137af56b9fc7', '2026-12-30 00:07:10.741489+00', NULL, 0, 0, 37, 'default', 'retrying', 'step', '{"key":"retrying","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (33, '141c7415-2714-4a9d-bd23-4503e5f58f5b', '2026-12-30 00:07:10.740992+00', '2026-12-30 00:35:49.035518+00', 1, 0, 37, 'default', 'retrying', 'step', '{"key":"retrying","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚","fault":"error"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', 'Failed for now');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (35, 'cfce33ed-3249-435a-bbd6-c4f88e559c3c', '2026-12-30 00:07:10.741505+00', NULL, 0, 0, 37, 'default', 'retrying', 'step', '{"key":"retrying","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (37, '1858d81f-3f0a-47a0-a33e-b5a48c18869d', '2026-12-30 00:07:10.742157+00', NULL, 0, 0, 43, 'default', 'postponed', 'step', '{"key":"postponed","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (38, '4e448946-b9fd-44b6-a667-66fa0293bc7d', '2026-12-30 00:07:10.742171+00', NULL, 0, 0, 43, 'default', 'postponed', 'step', '{"key":"postponed","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (40, 'a179086c-4a44-4051-96fb-54b9be65fc04', '2026-12-30 00:07:10.742186+00', NULL, 0, 0, 55, 'default', 'blocked', 'step', '{"key":"blocked","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (41, '88fe7fde-0396-4447-8651-0933402deb19', '2026-12-30 00:07:10.742196+00', NULL, 0, 0, 55, 'default', 'blocked', 'step', '{"key":"blocked","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (43, '3269cb73-3e71-4c7d-9ea0-28654af07314', '2026-12-30 00:07:10.742215+00', NULL, 0, 0, 30, 'default', 'waiting', 'step', '{"key":"waiting","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚","fault":"hang"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (44, 'a9692db8-9270-4944-8790-79722190e70f', '2026-12-30 00:07:10.742226+00', NULL, 0, 0, 30, 'default', 'waiting', 'step', '{"key":"waiting","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (45, '326ea51a-8e7b-4554-a21e-4a8393fca6a9', '2026-12-30 00:07:10.742233+00', NULL, 0, 0, 30, 'default', 'waiting', 'step', '{"key":"waiting","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (46, 'f36336a3-d042-440f-aca4-084c29358e7a', '2026-12-30 00:07:10.74224+00', NULL, 0, 0, 3, 'default', 'sha256:918f05d473806b4fa6d38b2fae4343f648ca3bfd86713f4623ca90352caad97c', 'step', '{"key":"long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚","fault":"hang"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (47, '61be3406-3c8f-454c-bed2-2611f72c4056', '2026-12-30 00:07:10.74225+00', NULL, 0, 0, 3, 'default', 'sha256:918f05d473806b4fa6d38b2fae4343f648ca3bfd86713f4623ca90352caad97c', 'step', '{"key":"long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (48, '4397e3b1-5ac4-4ae1-93d4-e25a490b8a55', '2026-12-30 00:07:10.742264+00', NULL, 0, 0, 3, 'default', 'sha256:918f05d473806b4fa6d38b2fae4343f648ca3bfd86713f4623ca90352caad97c', 'step', '{"key":"long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (36, '3fe7fa1c-3ddc-4415-81a6-fc0a7f20ba7f', '2026-12-30 00:07:10.742145+00', '2026-12-30 00:37:10.80443+00', 0, 0, 43, 'default', 'postponed', 'step', '{"key":"postponed","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚","fault":"later"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', 'Not yet');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (39, '9625f565-4c35-449f-98fe-8ee19da15c9c', '2026-12-30 00:07:10.742179+00', 'infinity', 1, 0, 55, 'default', 'blocked', 'step', '{"key":"blocked","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚","fault":"permanent"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', 'Failed for good');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (49, 'be3f57f2-bd95-4144-8dfc-1bcc3a575aae', '2026-12-30 00:07:13.4522+00', 'infinity', 1, 0, 22, 'default', 'timer-waiting-cancel', 'step', '{"key":"timer-waiting-cancel","n":0,"fault":"permanent"}', '{"context":{"x-correlation-id":"1be5ae03-e06c-48f1-8af2-fdee4cdf70a4"}}', 'Failed for good');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (50, 'ef3fae01-e6a4-4e72-867c-6001052b3284', '2026-12-30 00:07:13.452289+00', 'infinity', 1, 0, 23, 'default', 'timer-waiting-replace', 'step', '{"key":"timer-waiting-replace","n":0,"fault":"permanent"}', '{"context":{"x-correlation-id":"1be5ae03-e06c-48f1-8af2-fdee4cdf70a4"}}', 'Failed for good');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (51, '472681b6-0858-46d5-8203-4cd64405de94', '2026-12-30 00:07:13.452295+00', 'infinity', 1, 0, 53, 'default', 'timer-waiting-keep', 'step', '{"key":"timer-waiting-keep","n":0,"fault":"permanent"}', '{"context":{"x-correlation-id":"1be5ae03-e06c-48f1-8af2-fdee4cdf70a4"}}', 'Failed for good');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (52, '57686021-7c99-4d45-ad9f-de15fb3b2ea0', '2026-12-30 00:07:13.976614+00', NULL, 0, 0, 22, 'default', 'timer-waiting-cancel', 'step', '{"key":"timer-waiting-cancel","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"timer":"cwlfxo15Whd2A5uvo7rVVX","context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (53, '7113ac78-d3a7-4c5a-97f6-5b5b9c7200e3', '2026-12-30 00:07:13.977267+00', NULL, 0, 0, 23, 'default', 'timer-waiting-replace', 'step', '{"key":"timer-waiting-replace","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"timer":"ZAwY47fzuKi4og3Ex-4tCD","context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (54, '28facdb2-28f1-49f7-833b-7016f7a895fd', '2026-12-30 00:07:13.977366+00', NULL, 0, 0, 53, 'default', 'timer-waiting-keep', 'step', '{"key":"timer-waiting-keep","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"timer":"KxWz3Av4YVuEcTmsYujrf4","context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (62, 'bbaaced5-842d-434f-b637-41d02799906f', '2026-12-30 00:07:14.173304+00', '2026-12-30 00:32:16.575247+00', 1, 0, 98, 'process:errand', 'starting', 'process:errand:start', '{"id":"starting","payload":null}', '{"context":{"x-correlation-id":"7330fa1c-273d-4aa6-bc69-052c24d844a9"}}', 'Failed for now');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (82, '269a68aa-7362-493f-8528-2c68af2ad145', '2026-12-30 00:07:14.484839+00', NULL, 0, 0, 55, 'process:errand', 'let-in', 'process:errand:message:ledger-notes', '{"key":"let-in","n":3}', '{"waited":"kept","source":{"topic":"ledger-notes","partition":3,"offset":"4","timestamp":"1798589234186","key":"let-in","headers":{}}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (84, 'b23ce70c-7f8b-49ab-9800-2f6360a847ae', '2026-12-30 00:07:14.917343+00', NULL, 0, 0, 83, 'publish:ledger-out', 'unsent', 'publish:ledger-out', '{"key":"unsent","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (85, 'e0f9d6a8-469f-4dba-8d7f-81ccd7d536e3', '2026-12-30 00:07:14.917351+00', NULL, 0, 0, 83, 'publish:ledger-out', 'unsent', 'publish:ledger-out', '{"key":"unsent","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (55, '952b7f88-119b-42c6-bbd4-699ec5ae605a', '2026-12-30 00:07:13.977383+00', '2027-01-09 00:07:13.995483+00', 0, 0, 76, 'default', 'timer-retrying-cancel', 'step', '{"key":"timer-retrying-cancel","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚","fault":"much-later"}', '{"timer":"5iL4FApiHAyyvohKLB-lW_","context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', 'Not for days');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (60, 'b459c1c1-7eba-4c06-b540-ef4b2ae1a983', '2026-12-30 00:07:13.977483+00', 'infinity', 1, 0, 80, 'default', 'timer-blocked-keep', 'step', '{"key":"timer-blocked-keep","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚","fault":"permanent"}', '{"timer":"dxmvN4D0xf3lpPNIu7ooTf","context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', 'Failed for good');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (56, 'ea559111-5690-41a9-9699-d2a20fbebb4c', '2026-12-30 00:07:13.97746+00', '2027-01-09 00:07:13.995559+00', 0, 0, 64, 'default', 'timer-retrying-replace', 'step', '{"key":"timer-retrying-replace","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚","fault":"much-later"}', '{"timer":"kJQodQnKkgglkNKTjcOIZR","context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', 'Not for days');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (57, '0c037924-a6c1-4382-9ade-8e48dcedbde5', '2026-12-30 00:07:13.977466+00', '2027-01-09 00:07:14.026376+00', 0, 0, 39, 'default', 'timer-retrying-keep', 'step', '{"key":"timer-retrying-keep","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚","fault":"much-later"}', '{"timer":"U0aser_Kv4V879uiChw5jk","context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', 'Not for days');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (58, '67841df3-6be2-486f-8fae-aff171e54fd9', '2026-12-30 00:07:13.977472+00', 'infinity', 1, 0, 89, 'default', 'timer-blocked-cancel', 'step', '{"key":"timer-blocked-cancel","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚","fault":"permanent"}', '{"timer":"e-Hv_1UnyUH9AIVwK68Ozn","context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', 'Failed for good');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (59, '88ab6844-6efd-4a1b-85d4-8761d4e81b7f', '2026-12-30 00:07:13.977478+00', 'infinity', 1, 0, 73, 'default', 'timer-blocked-replace', 'step', '{"key":"timer-blocked-replace","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚","fault":"permanent"}', '{"timer":"4MhUY3AbszEvk6pefzBpu3","context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', 'Failed for good');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (63, 'f4df2027-0af6-4716-8436-62f9f213be0f', '2026-12-30 00:07:14.26115+00', NULL, 0, 0, 98, 'process:errand', 'starting', 'message:ledger-notes', '{"key":"starting","n":1}', '{"source":{"topic":"ledger-notes","partition":2,"offset":"1","timestamp":"1798589234186","key":"starting","headers":{}}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (64, '925961d8-e154-4f3f-8caf-1d2f0cc20fa1', '2026-12-30 00:07:14.261194+00', NULL, 0, 0, 98, 'process:errand', 'starting', 'message:ledger-notes', '{"key":"starting","n":2}', '{"source":{"topic":"ledger-notes","partition":2,"offset":"2","timestamp":"1798589234186","key":"starting","headers":{}}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (81, '8c5fd8bd-10d9-4f18-83cf-44bd13df11ba', '2026-12-30 00:07:14.409495+00', NULL, 0, 0, 55, 'process:errand', 'let-in', 'process:errand:message:ledger-notes', '{"key":"let-in","n":2}', '{"waited":"kept","source":{"topic":"ledger-notes","partition":3,"offset":"2","timestamp":"1798589234186","key":"let-in","headers":{}}}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (80, 'c3ba9b93-2e53-41b2-9cef-77761fd30b4a', '2026-12-30 00:07:14.409387+00', 'infinity', 1, 0, 55, 'process:errand', 'let-in', 'process:errand:message:ledger-notes', '{"key":"let-in","n":1,"fault":"permanent"}', '{"waited":"kept","source":{"topic":"ledger-notes","partition":3,"offset":"1","timestamp":"1798589234186","key":"let-in","headers":{}}}', 'Failed for good');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (83, '8c7632fa-9162-49a3-976a-313a1b85d15a', '2026-12-30 00:07:14.917293+00', '2026-12-30 00:07:17.615875+00', 0, 0, 83, 'publish:ledger-out', 'unsent', 'publish:ledger-out', '{"key":"unsent","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', 'Cannot publish: Connection error: connect ECONNREFUSED 127.0.0.1:26423');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (86, '131f6087-0e56-4e47-8c2d-4b891c2228af', '2026-12-30 00:07:14.917355+00', '2026-12-30 00:07:17.615959+00', 0, 0, 3, 'publish:ledger-out', 'sha256:918f05d473806b4fa6d38b2fae4343f648ca3bfd86713f4623ca90352caad97c', 'publish:ledger-out', '{"key":"long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"},"key":"long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-"}', 'Cannot publish: Connection error: connect ECONNREFUSED 127.0.0.1:26423');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (87, 'e07b957a-3991-4903-b82e-745fcb1988c6', '2026-12-30 00:07:14.917425+00', NULL, 0, 0, 3, 'publish:ledger-out', 'sha256:918f05d473806b4fa6d38b2fae4343f648ca3bfd86713f4623ca90352caad97c', 'publish:ledger-out', '{"key":"long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"},"key":"long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-"}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (88, '3e18da3f-907c-4211-b2aa-e495bce63d26', '2026-12-30 00:07:14.917431+00', NULL, 0, 0, 3, 'publish:ledger-out', 'sha256:918f05d473806b4fa6d38b2fae4343f648ca3bfd86713f4623ca90352caad97c', 'publish:ledger-out', '{"key":"long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"},"key":"long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-"}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (89, '89122274-faa4-4209-b657-dd18abdd720e', '2026-12-30 00:07:14.917435+00', NULL, 0, 0, 83, 'publish:ledger-out', 'unsent', 'publish:ledger-out', 'null', '{"context":{"x-correlation-id":"early-bird","x-tenant-id":"{\"timer\":\"ü\\\",\"waited\":\"early\"}"}}', NULL);


--
-- Data for Name: key_spread; Type: TABLE DATA; Schema: waybill; Owner: -
--



--
-- Data for Name: lease; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (0, 601, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (1, 602, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (2, 603, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (3, 604, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (4, 605, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (5, 606, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (6, 607, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (7, 608, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (8, 609, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (9, 610, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (10, 611, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (11, 612, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (12, 613, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (13, 614, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (14, 615, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (15, 616, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (16, 617, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (17, 618, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (18, 619, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (19, 620, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (54, 655, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (55, 656, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (56, 657, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (57, 658, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (58, 659, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (59, 660, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (60, 661, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (61, 662, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (62, 663, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (63, 664, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (64, 665, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (65, 666, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (66, 667, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (67, 668, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (68, 669, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (69, 670, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (70, 671, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (71, 672, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (72, 673, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (73, 674, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (74, 675, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (75, 676, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (20, 621, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (21, 622, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (22, 623, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (23, 624, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (24, 625, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (25, 626, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (97, 698, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (98, 699, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (99, 700, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (76, 677, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (77, 678, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (78, 679, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (79, 680, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (80, 681, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (81, 682, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (82, 683, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (83, 684, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (84, 685, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (85, 686, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (86, 687, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (87, 688, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (88, 689, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (89, 690, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (90, 691, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (91, 692, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (26, 627, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (27, 628, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (28, 629, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (29, 630, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (30, 631, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (31, 632, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (32, 633, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (33, 634, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (34, 635, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (35, 636, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (36, 637, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (37, 638, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (38, 639, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (39, 640, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (40, 641, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (41, 642, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (42, 643, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (43, 644, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (44, 645, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (45, 646, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (46, 647, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (47, 648, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (48, 649, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (49, 650, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (50, 651, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (51, 652, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (52, 653, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (53, 654, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (92, 693, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (93, 694, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (94, 695, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (95, 696, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (96, 697, NULL, '2026-12-30 00:07:17.693955+00', '1969-12-27 06:00:00+00');


--
-- Data for Name: migration; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.migration (id, "timestamp", name) VALUES (1, 1798156800000, 'CreateJobTables1798156800000');
INSERT INTO waybill.migration (id, "timestamp", name) VALUES (2, 1798400000000, 'CreateInboxTables1798400000000');
INSERT INTO waybill.migration (id, "timestamp", name) VALUES (3, 1798403600000, 'FenceUnderSnapshots1798403600000');
INSERT INTO waybill.migration (id, "timestamp", name) VALUES (4, 1798410000000, 'CreateKeySpread1798410000000');
INSERT INTO waybill.migration (id, "timestamp", name) VALUES (5, 1798413600000, 'CreateConsumerStart1798413600000');
INSERT INTO waybill.migration (id, "timestamp", name) VALUES (6, 1798450000000, 'IndexTimers1798450000000');
INSERT INTO waybill.migration (id, "timestamp", name) VALUES (7, 1798450010000, 'CreateProcessTables1798450010000');
INSERT INTO waybill.migration (id, "timestamp", name) VALUES (8, 1798460000000, 'CreateInboxGenerations1798460000000');
INSERT INTO waybill.migration (id, "timestamp", name) VALUES (9, 1798460010000, 'IndexDeadLettersByGroup1798460010000');
INSERT INTO waybill.migration (id, "timestamp", name) VALUES (10, 1798500000000, 'CreateFinishOne1798500000000');


--
-- Data for Name: process; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.process (started_at, ended_at, kept, origin, group_key, name, status, state) VALUES ('2026-12-27 15:06:13.870932+00', NULL, 0, 73, 'early-overtaken', 'errand', 'starting', '{"first":{"key":"early-overtaken","n":0,"fault":"permanent"},"steps":[]}');
INSERT INTO waybill.process (started_at, ended_at, kept, origin, group_key, name, status, state) VALUES ('2026-12-30 00:07:14.168708+00', NULL, 0, 98, 'starting', 'errand', 'starting', '{"first":{"key":"starting","n":0,"text":"Tõnu''s \"ü\" \\ \u0000 🚚","fault":"error"},"steps":[]}');
INSERT INTO waybill.process (started_at, ended_at, kept, origin, group_key, name, status, state) VALUES ('2026-12-30 00:07:14.350639+00', NULL, 0, 1, 'nudged', 'errand', 'running', '{"first":{"key":"nudged","n":0,"text":"nudge"},"steps":["opened"]}');
INSERT INTO waybill.process (started_at, ended_at, kept, origin, group_key, name, status, state) VALUES ('2026-12-30 00:07:14.328812+00', NULL, 0, 22, 'to-hurry', 'errand', 'running', '{"first":{"key":"to-hurry","n":0,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"},"steps":["opened","note 1"]}');
INSERT INTO waybill.process (started_at, ended_at, kept, origin, group_key, name, status, state) VALUES ('2026-12-30 00:07:14.343942+00', NULL, 0, 84, 'to-close', 'errand', 'running', '{"first":{"key":"to-close","n":0,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"},"steps":["opened","note 1"]}');
INSERT INTO waybill.process (started_at, ended_at, kept, origin, group_key, name, status, state) VALUES ('2026-12-30 00:07:14.430904+00', NULL, 2, 55, 'let-in', 'errand', 'running', '{"first":{"key":"let-in","n":0},"steps":["opened"]}');
INSERT INTO waybill.process (started_at, ended_at, kept, origin, group_key, name, status, state) VALUES ('2026-12-30 00:07:14.375886+00', '2026-12-30 00:07:14.475984+00', 0, 35, 'ended', 'errand', 'ended', '{"first":{"key":"ended","n":0,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"},"steps":["opened","note 1","note 2"]}');


--
-- Data for Name: process_count; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.process_count (seq, running, name) OVERRIDING SYSTEM VALUE VALUES (1, 1, 'errand');
INSERT INTO waybill.process_count (seq, running, name) OVERRIDING SYSTEM VALUE VALUES (2, 1, 'errand');
INSERT INTO waybill.process_count (seq, running, name) OVERRIDING SYSTEM VALUE VALUES (3, 1, 'errand');
INSERT INTO waybill.process_count (seq, running, name) OVERRIDING SYSTEM VALUE VALUES (4, 1, 'errand');
INSERT INTO waybill.process_count (seq, running, name) OVERRIDING SYSTEM VALUE VALUES (5, 1, 'errand');
INSERT INTO waybill.process_count (seq, running, name) OVERRIDING SYSTEM VALUE VALUES (6, 1, 'errand');
INSERT INTO waybill.process_count (seq, running, name) OVERRIDING SYSTEM VALUE VALUES (7, 1, 'errand');
INSERT INTO waybill.process_count (seq, running, name) OVERRIDING SYSTEM VALUE VALUES (8, -1, 'errand');


--
-- Data for Name: recurring_job; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.recurring_job (type, last_tick) VALUES ('hourly', '2026-12-30 00:06:27.807+00');


--
-- Data for Name: topic_id; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.topic_id (topic, id, is_first) VALUES ('ledger-in', 'bGVx9t1QRF6JKNd4XkI7kQ', true);
INSERT INTO waybill.topic_id (topic, id, is_first) VALUES ('ledger-notes', 'BBc_DHDaRzeSiwAL8LBavw', true);


--
-- Name: entry_serial_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.entry_serial_seq', 20, true);


--
-- Name: migrations_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.migrations_id_seq', 2, true);


--
-- Name: dead_job_seq_seq; Type: SEQUENCE SET; Schema: waybill; Owner: -
--

SELECT pg_catalog.setval('waybill.dead_job_seq_seq', 8, true);


--
-- Name: delayed_job_seq_seq; Type: SEQUENCE SET; Schema: waybill; Owner: -
--

SELECT pg_catalog.setval('waybill.delayed_job_seq_seq', 33, true);


--
-- Name: job_seq_seq; Type: SEQUENCE SET; Schema: waybill; Owner: -
--

SELECT pg_catalog.setval('waybill.job_seq_seq', 89, true);


--
-- Name: lease_epoch; Type: SEQUENCE SET; Schema: waybill; Owner: -
--

SELECT pg_catalog.setval('waybill.lease_epoch', 700, true);


--
-- Name: migration_id_seq; Type: SEQUENCE SET; Schema: waybill; Owner: -
--

SELECT pg_catalog.setval('waybill.migration_id_seq', 10, true);


--
-- Name: process_count_seq_seq; Type: SEQUENCE SET; Schema: waybill; Owner: -
--

SELECT pg_catalog.setval('waybill.process_count_seq_seq', 8, true);


--
-- Name: migrations PK_8c82d7f526340ab734260ea46be; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.migrations
    ADD CONSTRAINT "PK_8c82d7f526340ab734260ea46be" PRIMARY KEY (id);


--
-- Name: entry entry_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.entry
    ADD CONSTRAINT entry_pkey PRIMARY KEY (serial);


--
-- Name: migration PK_3043fc6b8af7c99b8b98830094f; Type: CONSTRAINT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.migration
    ADD CONSTRAINT "PK_3043fc6b8af7c99b8b98830094f" PRIMARY KEY (id);


--
-- Name: consumer_start consumer_start_pkey; Type: CONSTRAINT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.consumer_start
    ADD CONSTRAINT consumer_start_pkey PRIMARY KEY (topic, consumer_group);


--
-- Name: dead_job dead_job_pkey; Type: CONSTRAINT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.dead_job
    ADD CONSTRAINT dead_job_pkey PRIMARY KEY (seq);


--
-- Name: delayed_job delayed_job_pkey; Type: CONSTRAINT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.delayed_job
    ADD CONSTRAINT delayed_job_pkey PRIMARY KEY (due_at, seq);


--
-- Name: held_group held_group_pkey; Type: CONSTRAINT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.held_group
    ADD CONSTRAINT held_group_pkey PRIMARY KEY (origin, queue, group_key);


--
-- Name: inbox_generation inbox_generation_pkey; Type: CONSTRAINT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.inbox_generation
    ADD CONSTRAINT inbox_generation_pkey PRIMARY KEY (generation);


--
-- Name: inbox_key_0 inbox_key_0_pkey; Type: CONSTRAINT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.inbox_key_0
    ADD CONSTRAINT inbox_key_0_pkey PRIMARY KEY (key);


--
-- Name: inbox_key_1 inbox_key_1_pkey; Type: CONSTRAINT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.inbox_key_1
    ADD CONSTRAINT inbox_key_1_pkey PRIMARY KEY (key);


--
-- Name: inbox_key_2 inbox_key_2_pkey; Type: CONSTRAINT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.inbox_key_2
    ADD CONSTRAINT inbox_key_2_pkey PRIMARY KEY (key);


--
-- Name: inbox_key_3 inbox_key_3_pkey; Type: CONSTRAINT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.inbox_key_3
    ADD CONSTRAINT inbox_key_3_pkey PRIMARY KEY (key);


--
-- Name: inbox inbox_pkey; Type: CONSTRAINT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.inbox
    ADD CONSTRAINT inbox_pkey PRIMARY KEY (key);


--
-- Name: instance instance_pkey; Type: CONSTRAINT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.instance
    ADD CONSTRAINT instance_pkey PRIMARY KEY (id);


--
-- Name: job job_pkey; Type: CONSTRAINT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.job
    ADD CONSTRAINT job_pkey PRIMARY KEY (origin, queue, group_key, seq);


--
-- Name: key_spread key_spread_pkey; Type: CONSTRAINT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.key_spread
    ADD CONSTRAINT key_spread_pkey PRIMARY KEY (topic);


--
-- Name: lease lease_epoch_key; Type: CONSTRAINT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.lease
    ADD CONSTRAINT lease_epoch_key UNIQUE (epoch);


--
-- Name: lease lease_pkey; Type: CONSTRAINT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.lease
    ADD CONSTRAINT lease_pkey PRIMARY KEY (origin);


--
-- Name: process_count process_count_pkey; Type: CONSTRAINT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.process_count
    ADD CONSTRAINT process_count_pkey PRIMARY KEY (seq);


--
-- Name: process process_pkey; Type: CONSTRAINT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.process
    ADD CONSTRAINT process_pkey PRIMARY KEY (origin, group_key, name);


--
-- Name: recurring_job recurring_job_pkey; Type: CONSTRAINT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.recurring_job
    ADD CONSTRAINT recurring_job_pkey PRIMARY KEY (type);


--
-- Name: topic_id topic_id_pkey; Type: CONSTRAINT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.topic_id
    ADD CONSTRAINT topic_id_pkey PRIMARY KEY (topic, id);


--
-- Name: dead_job_died_at; Type: INDEX; Schema: waybill; Owner: -
--

CREATE INDEX dead_job_died_at ON waybill.dead_job USING btree (died_at);


--
-- Name: dead_job_group; Type: INDEX; Schema: waybill; Owner: -
--

CREATE INDEX dead_job_group ON waybill.dead_job USING btree (origin, group_key, seq);


--
-- Name: dead_job_id; Type: INDEX; Schema: waybill; Owner: -
--

CREATE INDEX dead_job_id ON waybill.dead_job USING btree (id);


--
-- Name: delayed_job_group; Type: INDEX; Schema: waybill; Owner: -
--

CREATE INDEX delayed_job_group ON waybill.delayed_job USING btree (origin, group_key);


--
-- Name: delayed_job_timer; Type: INDEX; Schema: waybill; Owner: -
--

CREATE UNIQUE INDEX delayed_job_timer ON waybill.delayed_job USING btree (split_part(meta, '"'::text, 4) COLLATE "C", type) WHERE starts_with(meta, '{"timer":'::text);


--
-- Name: inbox_received_at; Type: INDEX; Schema: waybill; Owner: -
--

CREATE INDEX inbox_received_at ON waybill.inbox USING btree (received_at);


--
-- Name: job_failing; Type: INDEX; Schema: waybill; Owner: -
--

CREATE INDEX job_failing ON waybill.job USING btree (run_at) WHERE (error IS NOT NULL);


--
-- Name: job_timer; Type: INDEX; Schema: waybill; Owner: -
--

CREATE INDEX job_timer ON waybill.job USING btree (split_part(meta, '"'::text, 4) COLLATE "C") WHERE starts_with(meta, '{"timer":'::text);


--
-- Name: process_ended; Type: INDEX; Schema: waybill; Owner: -
--

CREATE INDEX process_ended ON waybill.process USING btree (name, ended_at) WHERE (ended_at IS NOT NULL);


--
-- Name: process_running; Type: INDEX; Schema: waybill; Owner: -
--

CREATE INDEX process_running ON waybill.process USING btree (name, started_at) WHERE (ended_at IS NULL);


--
-- Name: process ended; Type: TRIGGER; Schema: waybill; Owner: -
--

CREATE TRIGGER ended AFTER UPDATE OF ended_at ON waybill.process FOR EACH ROW WHEN (((old.ended_at IS NULL) AND (new.ended_at IS NOT NULL))) EXECUTE FUNCTION waybill.count_process();


--
-- Name: process erased; Type: TRIGGER; Schema: waybill; Owner: -
--

CREATE TRIGGER erased AFTER DELETE ON waybill.process FOR EACH ROW WHEN ((old.ended_at IS NULL)) EXECUTE FUNCTION waybill.count_process();


--
-- Name: inbox skip_known; Type: TRIGGER; Schema: waybill; Owner: -
--

CREATE TRIGGER skip_known BEFORE INSERT ON waybill.inbox FOR EACH ROW WHEN ((length(new.key) = 16)) EXECUTE FUNCTION waybill.inbox_skip_known();


--
-- Name: process started; Type: TRIGGER; Schema: waybill; Owner: -
--

CREATE TRIGGER started AFTER INSERT ON waybill.process FOR EACH ROW WHEN ((new.ended_at IS NULL)) EXECUTE FUNCTION waybill.count_process();


--
-- Name: inbox take_turn; Type: TRIGGER; Schema: waybill; Owner: -
--

CREATE TRIGGER take_turn BEFORE INSERT ON waybill.inbox FOR EACH STATEMENT EXECUTE FUNCTION waybill.inbox_take_turn();


--
-- PostgreSQL database dump complete
--

