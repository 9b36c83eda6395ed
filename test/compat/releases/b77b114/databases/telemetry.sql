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
-- Name: assignment; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.assignment (
    transport_id uuid NOT NULL,
    vehicle_id text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    opens_at timestamp with time zone NOT NULL,
    closes_at timestamp with time zone
);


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
-- Name: position; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public."position" (
    vehicle_id text NOT NULL,
    lat double precision NOT NULL,
    lon double precision NOT NULL,
    recorded_at timestamp with time zone NOT NULL,
    transport_id uuid,
    received_at timestamp with time zone DEFAULT now() NOT NULL,
    serial bigint NOT NULL
);


--
-- Name: position_serial_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.position_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: position_serial_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.position_serial_seq OWNED BY public."position".serial;


--
-- Name: vehicle; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.vehicle (
    id text NOT NULL
);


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
-- Name: migrations id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.migrations ALTER COLUMN id SET DEFAULT nextval('public.migrations_id_seq'::regclass);


--
-- Name: position serial; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public."position" ALTER COLUMN serial SET DEFAULT nextval('public.position_serial_seq'::regclass);


--
-- Name: migration id; Type: DEFAULT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.migration ALTER COLUMN id SET DEFAULT nextval('waybill.migration_id_seq'::regclass);


--
-- Data for Name: assignment; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.assignment (transport_id, vehicle_id, created_at, opens_at, closes_at) VALUES ('f7c3868e-aa6d-8dd7-8005-35276c934eaa', 'truck-halfway', '2026-12-30 00:07:11.186+00', '2026-03-01 06:00:00+00', NULL);
INSERT INTO public.assignment (transport_id, vehicle_id, created_at, opens_at, closes_at) VALUES ('05343e98-4530-8eb7-80fa-9d18ac7b28d5', 'truck-finished', '2026-12-30 00:07:11.021+00', '2026-03-01 06:00:00+00', '2026-03-01 10:00:00+00');


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.migrations (id, "timestamp", name) VALUES (1, 1798200000000, 'CreateTables1798200000000');


--
-- Data for Name: position; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public."position" (vehicle_id, lat, lon, recorded_at, transport_id, received_at, serial) VALUES ('truck-finished', 59.437, 24.7536, '2026-03-01 08:00:00+00', '05343e98-4530-8eb7-80fa-9d18ac7b28d5', '2026-12-30 00:07:11.659794+00', 1);
INSERT INTO public."position" (vehicle_id, lat, lon, recorded_at, transport_id, received_at, serial) VALUES ('truck-finished', 58.3859, 24.4971, '2026-03-01 10:00:00+00', '05343e98-4530-8eb7-80fa-9d18ac7b28d5', '2026-12-30 00:07:11.766851+00', 2);
INSERT INTO public."position" (vehicle_id, lat, lon, recorded_at, transport_id, received_at, serial) VALUES ('truck-halfway', 59.437, 24.7536, '2026-03-01 08:00:00+00', 'f7c3868e-aa6d-8dd7-8005-35276c934eaa', '2026-12-30 00:07:11.869688+00', 3);


--
-- Data for Name: vehicle; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.vehicle (id) VALUES ('truck-finished');
INSERT INTO public.vehicle (id) VALUES ('truck-halfway');


--
-- Data for Name: consumer_start; Type: TABLE DATA; Schema: waybill; Owner: -
--



--
-- Data for Name: dead_job; Type: TABLE DATA; Schema: waybill; Owner: -
--



--
-- Data for Name: delayed_job; Type: TABLE DATA; Schema: waybill; Owner: -
--



--
-- Data for Name: held_group; Type: TABLE DATA; Schema: waybill; Owner: -
--



--
-- Data for Name: inbox; Type: TABLE DATA; Schema: waybill; Owner: -
--



--
-- Data for Name: inbox_generation; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.inbox_generation (generation, closed_at, sent_until) VALUES (0, NULL, '-Infinity');
INSERT INTO waybill.inbox_generation (generation, closed_at, sent_until) VALUES (1, '-infinity', '-Infinity');
INSERT INTO waybill.inbox_generation (generation, closed_at, sent_until) VALUES (2, '-infinity', '-Infinity');
INSERT INTO waybill.inbox_generation (generation, closed_at, sent_until) VALUES (3, '2026-12-30 00:06:55.618407+00', '-Infinity');


--
-- Data for Name: inbox_key_0; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.inbox_key_0 (generation, key) VALUES (0, '69bd17a9-9734-7f71-ee89-d76d9869fe25');
INSERT INTO waybill.inbox_key_0 (generation, key) VALUES (0, 'f9f47270-9831-7f30-1f7f-0153f058bad7');
INSERT INTO waybill.inbox_key_0 (generation, key) VALUES (0, 'e1258c8a-45c4-152f-dbe3-43a7da3e37d2');
INSERT INTO waybill.inbox_key_0 (generation, key) VALUES (0, '4b40a69f-d98c-5c29-ab1b-f187531a6e24');
INSERT INTO waybill.inbox_key_0 (generation, key) VALUES (0, '1af26d72-d525-f30e-c2e7-fa34eedf2a72');
INSERT INTO waybill.inbox_key_0 (generation, key) VALUES (0, '16a615c4-281a-9dd0-4448-30c04f8e61ec');
INSERT INTO waybill.inbox_key_0 (generation, key) VALUES (0, '04af7f00-000e-9578-8b31-8f070f2b2daf');
INSERT INTO waybill.inbox_key_0 (generation, key) VALUES (0, '49c8b0f1-db08-c321-2384-744c034ffd1b');


--
-- Data for Name: inbox_key_1; Type: TABLE DATA; Schema: waybill; Owner: -
--



--
-- Data for Name: inbox_key_2; Type: TABLE DATA; Schema: waybill; Owner: -
--



--
-- Data for Name: inbox_key_3; Type: TABLE DATA; Schema: waybill; Owner: -
--



--
-- Data for Name: instance; Type: TABLE DATA; Schema: waybill; Owner: -
--



--
-- Data for Name: job; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (15, '2e00f072-f988-4a24-9ac5-d61692c5efa6', '2026-12-30 00:07:15.020697+00', '2026-12-30 00:07:16.672878+00', 0, 0, 31, 'publish:gps', 'truck-unannounced', 'publish:gps', '{"vehicleId":"truck-unannounced","lat":59.437,"lon":24.7536,"recordedAt":"2026-03-01T08:00:00.000Z"}', '{"context":{"x-correlation-id":"360c05f5-81f2-4f2f-b680-e0dee7ee8216"}}', 'Cannot publish: Connection error: connect ECONNREFUSED 127.0.0.1:26423');


--
-- Data for Name: key_spread; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.key_spread (topic, partitions) VALUES ('gps', 100);
INSERT INTO waybill.key_spread (topic, partitions) VALUES ('positions', 100);


--
-- Data for Name: lease; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (0, 101, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (1, 102, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (2, 103, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (3, 104, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (4, 105, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (5, 106, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (6, 107, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (7, 108, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (8, 109, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (9, 110, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (10, 111, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (11, 112, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (12, 113, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (13, 114, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (14, 115, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (15, 116, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (16, 117, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (17, 118, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (18, 119, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (19, 120, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (20, 121, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (21, 122, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (22, 123, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (23, 124, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (24, 125, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (25, 126, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (26, 127, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (27, 128, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (28, 129, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (29, 130, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (30, 131, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (31, 132, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (32, 133, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (33, 134, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (34, 135, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (35, 136, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (36, 137, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (37, 138, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (38, 139, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (39, 140, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (40, 141, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (41, 142, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (42, 143, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (43, 144, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (44, 145, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (45, 146, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (46, 147, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (47, 148, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (48, 149, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (49, 150, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (50, 151, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (51, 152, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (52, 153, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (53, 154, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (54, 155, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (55, 156, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (56, 157, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (57, 158, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (58, 159, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (59, 160, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (60, 161, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (61, 162, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (62, 163, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (63, 164, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (64, 165, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (65, 166, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (66, 167, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (67, 168, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (68, 169, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (69, 170, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (70, 171, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (71, 172, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (72, 173, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (73, 174, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (74, 175, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (75, 176, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (76, 177, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (77, 178, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (78, 179, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (79, 180, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (80, 181, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (81, 182, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (82, 183, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (83, 184, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (84, 185, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (85, 186, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (86, 187, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (87, 188, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (88, 189, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (89, 190, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (90, 191, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (91, 192, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (92, 193, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (93, 194, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (94, 195, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (95, 196, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (96, 197, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (97, 198, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (98, 199, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (99, 200, NULL, '2026-12-30 00:07:16.580009+00', '1970-01-01 00:00:00+00');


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



--
-- Data for Name: process_count; Type: TABLE DATA; Schema: waybill; Owner: -
--



--
-- Data for Name: recurring_job; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.recurring_job (type, last_tick) VALUES ('telemetry.prune', '2026-12-30 00:06:57.764988+00');


--
-- Data for Name: topic_id; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.topic_id (topic, id, is_first) VALUES ('transports', 'Ecw_MJmmSNSduQC2DOSD3g', true);
INSERT INTO waybill.topic_id (topic, id, is_first) VALUES ('gps', '8kzi2bsLTrmWdgVPStrJ9Q', true);


--
-- Name: migrations_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.migrations_id_seq', 1, true);


--
-- Name: position_serial_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.position_serial_seq', 3, true);


--
-- Name: dead_job_seq_seq; Type: SEQUENCE SET; Schema: waybill; Owner: -
--

SELECT pg_catalog.setval('waybill.dead_job_seq_seq', 1, false);


--
-- Name: delayed_job_seq_seq; Type: SEQUENCE SET; Schema: waybill; Owner: -
--

SELECT pg_catalog.setval('waybill.delayed_job_seq_seq', 1, false);


--
-- Name: job_seq_seq; Type: SEQUENCE SET; Schema: waybill; Owner: -
--

SELECT pg_catalog.setval('waybill.job_seq_seq', 15, true);


--
-- Name: lease_epoch; Type: SEQUENCE SET; Schema: waybill; Owner: -
--

SELECT pg_catalog.setval('waybill.lease_epoch', 200, true);


--
-- Name: migration_id_seq; Type: SEQUENCE SET; Schema: waybill; Owner: -
--

SELECT pg_catalog.setval('waybill.migration_id_seq', 10, true);


--
-- Name: process_count_seq_seq; Type: SEQUENCE SET; Schema: waybill; Owner: -
--

SELECT pg_catalog.setval('waybill.process_count_seq_seq', 1, false);


--
-- Name: migrations PK_8c82d7f526340ab734260ea46be; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.migrations
    ADD CONSTRAINT "PK_8c82d7f526340ab734260ea46be" PRIMARY KEY (id);


--
-- Name: assignment assignment_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.assignment
    ADD CONSTRAINT assignment_pkey PRIMARY KEY (transport_id);


--
-- Name: position position_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public."position"
    ADD CONSTRAINT position_pkey PRIMARY KEY (vehicle_id, recorded_at);


--
-- Name: vehicle vehicle_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.vehicle
    ADD CONSTRAINT vehicle_pkey PRIMARY KEY (id);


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
-- Name: assignment_by_vehicle; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX assignment_by_vehicle ON public.assignment USING btree (vehicle_id, created_at);


--
-- Name: position_by_transport; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX position_by_transport ON public."position" USING btree (transport_id, recorded_at) WHERE (transport_id IS NOT NULL);


--
-- Name: position_unmatched; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX position_unmatched ON public."position" USING btree (vehicle_id, recorded_at) WHERE (transport_id IS NULL);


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

