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
        AND (SELECT expires_at FROM waybill.instance WHERE id = lease.owner) > clock_timestamp()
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


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: early_position; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.early_position (
    id bigint NOT NULL,
    transport_id uuid NOT NULL,
    lat double precision NOT NULL,
    lon double precision NOT NULL,
    recorded_at timestamp with time zone NOT NULL
);


--
-- Name: early_position_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.early_position_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: early_position_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.early_position_id_seq OWNED BY public.early_position.id;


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
-- Name: trip; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.trip (
    transport_id uuid NOT NULL,
    stops jsonb NOT NULL,
    last_position jsonb,
    cancelled boolean NOT NULL,
    revision integer NOT NULL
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
-- Name: inbox; Type: TABLE; Schema: waybill; Owner: -
--

CREATE TABLE waybill.inbox (
    key bytea NOT NULL,
    received_at timestamp with time zone DEFAULT now() NOT NULL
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
-- Name: recurring_job; Type: TABLE; Schema: waybill; Owner: -
--

CREATE TABLE waybill.recurring_job (
    type text NOT NULL COLLATE pg_catalog."C",
    last_tick timestamp with time zone NOT NULL
);


--
-- Name: early_position id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.early_position ALTER COLUMN id SET DEFAULT nextval('public.early_position_id_seq'::regclass);


--
-- Name: migrations id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.migrations ALTER COLUMN id SET DEFAULT nextval('public.migrations_id_seq'::regclass);


--
-- Name: migration id; Type: DEFAULT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.migration ALTER COLUMN id SET DEFAULT nextval('waybill.migration_id_seq'::regclass);


--
-- Data for Name: early_position; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.early_position (id, transport_id, lat, lon, recorded_at) VALUES (1, '78cfadc4-904f-4f33-9db4-031ca2087410', 59, 24, '2026-03-01 08:00:00+00');


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.migrations (id, "timestamp", name) VALUES (1, 1798200000000, 'CreateTables1798200000000');


--
-- Data for Name: trip; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.trip (transport_id, stops, last_position, cancelled, revision) VALUES ('05343e98-4530-8eb7-80fa-9d18ac7b28d5', '[{"eta": null, "lat": 59.437, "lon": 24.7536, "arrivedAt": "2026-03-01T08:00:00.000Z", "departedAt": "2026-03-01T10:00:00.000Z"}, {"eta": null, "lat": 58.3859, "lon": 24.4971, "arrivedAt": "2026-03-01T10:00:00.000Z", "departedAt": null}]', '{"lat": 58.3859, "lon": 24.4971, "recordedAt": "2026-03-01T10:00:00.000Z"}', false, 2);
INSERT INTO public.trip (transport_id, stops, last_position, cancelled, revision) VALUES ('f7c3868e-aa6d-8dd7-8005-35276c934eaa', '[{"eta": null, "lat": 59.437, "lon": 24.7536, "arrivedAt": "2026-03-01T08:00:00.000Z", "departedAt": null}, {"eta": "2026-03-01T10:11:16.000Z", "lat": 58.3859, "lon": 24.4971, "arrivedAt": null, "departedAt": null}]', '{"lat": 59.437, "lon": 24.7536, "recordedAt": "2026-03-01T08:00:00.000Z"}', false, 2);


--
-- Data for Name: dead_job; Type: TABLE DATA; Schema: waybill; Owner: -
--



--
-- Data for Name: delayed_job; Type: TABLE DATA; Schema: waybill; Owner: -
--



--
-- Data for Name: inbox; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.inbox (key, received_at) VALUES ('\xb9d6ca53e3f3eb5187b0addadd9fbcb0', '2026-12-27 11:59:08.728646+00');
INSERT INTO waybill.inbox (key, received_at) VALUES ('\x7dadd4d8a2f29d81889f6e621057e764', '2026-12-27 11:59:08.925262+00');
INSERT INTO waybill.inbox (key, received_at) VALUES ('\xb8f257ecd1d4e902f92642df7d5c649a', '2026-12-27 11:59:09.296963+00');
INSERT INTO waybill.inbox (key, received_at) VALUES ('\xb028870733d3483353d5728c6befb574', '2026-12-27 11:59:09.444+00');
INSERT INTO waybill.inbox (key, received_at) VALUES ('\xd9048e91c6f0dbee4c5d908d9b98fe85', '2026-12-27 11:59:09.543708+00');
INSERT INTO waybill.inbox (key, received_at) VALUES ('\xb6f3a8315a37cd5e1e99ed852c71d236', '2026-12-27 11:59:09.792573+00');
INSERT INTO waybill.inbox (key, received_at) VALUES ('\x08b8a495b897877fd2d77936b886eaa2', '2026-12-27 11:59:09.851206+00');
INSERT INTO waybill.inbox (key, received_at) VALUES ('\xcb5bc43ccd5720cc7cf40d848a9fd079', '2026-12-27 11:59:09.924982+00');
INSERT INTO waybill.inbox (key, received_at) VALUES ('\x339813b7ba471381678de29cb7278cdc', '2026-12-27 11:59:10.167066+00');


--
-- Data for Name: instance; Type: TABLE DATA; Schema: waybill; Owner: -
--



--
-- Data for Name: job; Type: TABLE DATA; Schema: waybill; Owner: -
--



--
-- Data for Name: lease; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (0, 101, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (1, 102, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (2, 103, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (3, 104, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (4, 105, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (5, 106, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (6, 107, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (7, 108, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (8, 109, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (9, 110, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (10, 111, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (11, 112, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (12, 113, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (13, 114, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (14, 115, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (15, 116, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (16, 117, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (17, 118, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (18, 119, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (19, 120, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (20, 121, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (21, 122, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (22, 123, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (23, 124, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (24, 125, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (25, 126, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (26, 127, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (27, 128, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (28, 129, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (29, 130, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (30, 131, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (31, 132, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (32, 133, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (33, 134, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (34, 135, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (35, 136, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (36, 137, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (37, 138, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (38, 139, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (39, 140, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (40, 141, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (41, 142, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (42, 143, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (43, 144, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (44, 145, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (45, 146, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (46, 147, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (47, 148, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (48, 149, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (49, 150, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (50, 151, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (51, 152, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (52, 153, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (53, 154, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (54, 155, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (55, 156, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (56, 157, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (57, 158, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (58, 159, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (59, 160, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (60, 161, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (61, 162, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (62, 163, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (63, 164, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (64, 165, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (65, 166, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (66, 167, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (67, 168, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (68, 169, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (69, 170, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (70, 171, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (71, 172, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (72, 173, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (73, 174, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (74, 175, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (75, 176, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (76, 177, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (77, 178, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (78, 179, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (79, 180, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (80, 181, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (81, 182, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (82, 183, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (83, 184, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (84, 185, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (85, 186, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (86, 187, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (87, 188, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (88, 189, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (89, 190, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (90, 191, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (91, 192, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (92, 193, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (93, 194, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (94, 195, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (95, 196, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (96, 197, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (97, 198, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (98, 199, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (99, 200, NULL, '2026-12-27 11:59:11.190855+00', '1970-01-01 00:00:00+00');


--
-- Data for Name: migration; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.migration (id, "timestamp", name) VALUES (1, 1798156800000, 'CreateJobTables1798156800000');


--
-- Data for Name: recurring_job; Type: TABLE DATA; Schema: waybill; Owner: -
--



--
-- Name: early_position_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.early_position_id_seq', 1, true);


--
-- Name: migrations_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.migrations_id_seq', 1, true);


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

SELECT pg_catalog.setval('waybill.migration_id_seq', 1, true);


--
-- Name: migrations PK_8c82d7f526340ab734260ea46be; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.migrations
    ADD CONSTRAINT "PK_8c82d7f526340ab734260ea46be" PRIMARY KEY (id);


--
-- Name: early_position early_position_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.early_position
    ADD CONSTRAINT early_position_pkey PRIMARY KEY (id);


--
-- Name: trip trip_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.trip
    ADD CONSTRAINT trip_pkey PRIMARY KEY (transport_id);


--
-- Name: migration PK_3043fc6b8af7c99b8b98830094f; Type: CONSTRAINT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.migration
    ADD CONSTRAINT "PK_3043fc6b8af7c99b8b98830094f" PRIMARY KEY (id);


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
-- Name: recurring_job recurring_job_pkey; Type: CONSTRAINT; Schema: waybill; Owner: -
--

ALTER TABLE ONLY waybill.recurring_job
    ADD CONSTRAINT recurring_job_pkey PRIMARY KEY (type);


--
-- Name: early_position_by_transport; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX early_position_by_transport ON public.early_position USING btree (transport_id);


--
-- Name: dead_job_died_at; Type: INDEX; Schema: waybill; Owner: -
--

CREATE INDEX dead_job_died_at ON waybill.dead_job USING btree (died_at);


--
-- Name: dead_job_id; Type: INDEX; Schema: waybill; Owner: -
--

CREATE INDEX dead_job_id ON waybill.dead_job USING btree (id);


--
-- Name: inbox_received_at; Type: INDEX; Schema: waybill; Owner: -
--

CREATE INDEX inbox_received_at ON waybill.inbox USING btree (received_at);


--
-- Name: job_failing; Type: INDEX; Schema: waybill; Owner: -
--

CREATE INDEX job_failing ON waybill.job USING btree (run_at) WHERE (error IS NOT NULL);


--
-- PostgreSQL database dump complete
--

