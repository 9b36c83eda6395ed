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
    instance text NOT NULL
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

INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance) VALUES (1, 'message:ledger-in', 'read-with-id', 1, '{"key":"read-with-id","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '2de0610d-f429-4ac2-9cd3-4ade3fbeaaf9', 1, '["ledger-in",0,"0",{"ce_id":"id-1","traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}]', 'vm-11192-f6db2f');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance) VALUES (2, 'message:ledger-in', 'read-with-source', 1, '{"key":"read-with-source","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '71cfca85-dba6-45bb-ab37-85ce85cbddde', 1, '["ledger-in",0,"3",{"ce_id":"id-1","ce_source":"elsewhere","traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}]', 'vm-11192-f6db2f');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance) VALUES (3, 'message:ledger-in', 'read-without-id', 1, '{"key":"read-without-id","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '4a97d516-b06e-4d71-afff-39effb64706e', 1, '["ledger-in",0,"6",{"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}]', 'vm-11192-f6db2f');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance) VALUES (4, 'message:ledger-in', 'read-with-source', 2, '{"key":"read-with-source","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '6518e708-d2e9-4341-a4f4-5567ce76fe87', 1, '["ledger-in",0,"4",{"ce_id":"id-2","ce_source":"elsewhere","traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}]', 'vm-11192-f6db2f');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance) VALUES (5, 'message:ledger-in', 'read-with-id', 2, '{"key":"read-with-id","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '2eb4cef2-6ef7-4484-8446-a5a7b0f56800', 1, '["ledger-in",0,"1",{"ce_id":"id-2","traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}]', 'vm-11192-f6db2f');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance) VALUES (6, 'message:ledger-in', 'read-with-source', 3, '{"key":"read-with-source","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '69540dda-f696-4058-a996-c7c748b9bca6', 1, '["ledger-in",0,"5",{"ce_id":"id-3","ce_source":"elsewhere","traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}]', 'vm-11192-f6db2f');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance) VALUES (7, 'message:ledger-in', 'read-with-id', 3, '{"key":"read-with-id","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', 'a4b84fe0-7903-4203-8c64-424596f50606', 1, '["ledger-in",0,"2",{"ce_id":"id-3","traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}]', 'vm-11192-f6db2f');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance) VALUES (8, 'message:ledger-in', 'read-without-id', 2, '{"key":"read-without-id","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '0bd5c7b0-517a-4841-b477-acc7e709d9f4', 1, '["ledger-in",0,"7",{"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}]', 'vm-11192-f6db2f');
INSERT INTO public.entry (serial, type, key, n, payload, job, attempt, source, instance) VALUES (9, 'message:ledger-in', 'read-without-id', 3, '{"key":"read-without-id","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', 'c4fb2125-527d-4970-b057-fcd0873d0ab8', 1, '["ledger-in",0,"8",{"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}]', 'vm-11192-f6db2f');


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.migrations (id, "timestamp", name) VALUES (1, 1798200000000, 'CreateEntry1798200000000');


--
-- Data for Name: dead_job; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.dead_job (seq, id, died_at, attempts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (1, '0af64498-907d-44ee-a689-dbdc988fd95e', '2026-12-27 11:59:08.228187+00', 0, 59, 'default', 'message-invalid', 'message:ledger-in', '\x7b226b6579223a226d6573736167652d696e76616c6964222c226e223a226f6e65227d', '{"source":{"topic":"ledger-in","partition":0,"offset":"12","timestamp":"1767225600012","key":"message-invalid","headers":{"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}},"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}', 'Invalid message for topic "ledger-in": n: Invalid input: expected number, received string');
INSERT INTO waybill.dead_job (seq, id, died_at, attempts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (2, '5dc5584f-8ecd-44bd-823e-38cbb79e4197', '2026-12-27 11:59:08.415193+00', 1, 44, 'chores', 'dead', 'chore', '\x7b226b6579223a2264656164222c226e223a312c2274657874223a2254c3b56e752773205c22c3bc5c22205c5c205c753030303020f09f9a9a222c226661756c74223a227065726d616e656e74227d', NULL, 'Failed for good');


--
-- Data for Name: delayed_job; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.delayed_job (seq, id, due_at, origin, queue, group_key, type, payload, meta) OVERRIDING SYSTEM VALUE VALUES (1, '44634c70-d9d3-4bd5-8d15-b84644eb6aea', '2026-12-27 12:29:08.359308+00', 47, 'default', 'delayed', 'step', '{"key":"delayed","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', NULL);
INSERT INTO waybill.delayed_job (seq, id, due_at, origin, queue, group_key, type, payload, meta) OVERRIDING SYSTEM VALUE VALUES (2, 'a91fe603-5342-4ec6-a3cc-d518b6dbbf99', '2026-12-27 12:29:08.359308+00', 47, 'default', 'delayed', 'step', '{"key":"delayed","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', NULL);
INSERT INTO waybill.delayed_job (seq, id, due_at, origin, queue, group_key, type, payload, meta) OVERRIDING SYSTEM VALUE VALUES (3, '95452891-d2f1-4849-a3d5-98a88cc4b8c8', '2026-12-27 12:29:08.359308+00', 47, 'default', 'delayed', 'step', '{"key":"delayed","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', NULL);
INSERT INTO waybill.delayed_job (seq, id, due_at, origin, queue, group_key, type, payload, meta) OVERRIDING SYSTEM VALUE VALUES (4, 'a02679b9-5b0f-4be5-9c2e-ff050e7aea79', '2027-01-06 11:59:08.359308+00', 43, 'default', 'far-off', 'step', '{"key":"far-off","n":1}', NULL);


--
-- Data for Name: inbox; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.inbox (key, received_at) VALUES ('\x012a84c5a7aa1a0eca7a5a04c972cd5c', '2026-12-27 11:59:08.226096+00');
INSERT INTO waybill.inbox (key, received_at) VALUES ('\x11cb863c613b50074a26ca367e80f22d', '2026-12-27 11:59:08.226096+00');
INSERT INTO waybill.inbox (key, received_at) VALUES ('\x1a2063f2a1898c98f25a763624f10648', '2026-12-27 11:59:08.226096+00');
INSERT INTO waybill.inbox (key, received_at) VALUES ('\x1b4929146be739e1a57dd6daec228b3e', '2026-12-27 11:59:08.226096+00');
INSERT INTO waybill.inbox (key, received_at) VALUES ('\x6dfb214c517122e4e92036145db11484', '2026-12-27 11:59:08.226096+00');
INSERT INTO waybill.inbox (key, received_at) VALUES ('\x7855919d2fa353bc6f5d63fbecae0393', '2026-12-27 11:59:08.226096+00');
INSERT INTO waybill.inbox (key, received_at) VALUES ('\x84c4e86edf0603c0d56fc2d8acacd8e4', '2026-12-27 11:59:08.226096+00');
INSERT INTO waybill.inbox (key, received_at) VALUES ('\xc073cda7c2412ee199c8e2e1007f0806', '2026-12-27 11:59:08.226096+00');
INSERT INTO waybill.inbox (key, received_at) VALUES ('\xc4b49ce00648a81ba0fb8b4cfdae12f1', '2026-12-27 11:59:08.226096+00');
INSERT INTO waybill.inbox (key, received_at) VALUES ('\xc552b04a3835b4919f03e0592502c70e', '2026-12-27 11:59:08.226096+00');
INSERT INTO waybill.inbox (key, received_at) VALUES ('\xda332594585fb7df46b2765c5f071c62', '2026-12-27 11:59:08.226096+00');
INSERT INTO waybill.inbox (key, received_at) VALUES ('\xdeca835e35bbab3546c4cd97bd36d6b2', '2026-12-27 11:59:08.226096+00');
INSERT INTO waybill.inbox (key, received_at) VALUES ('\xef903eb3c74177e9c72afc8f231d2ec1', '2026-12-27 11:59:08.226096+00');


--
-- Data for Name: instance; Type: TABLE DATA; Schema: waybill; Owner: -
--



--
-- Data for Name: job; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (11, '17a52b41-1c70-4579-8e7f-5eb3ba88b597', '2026-12-27 11:59:08.22847+00', NULL, 0, 0, 16, 'default', 'message-retrying', 'message:ledger-in', '{"key":"message-retrying","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"source":{"topic":"ledger-in","partition":0,"offset":"10","timestamp":"1767225600010","key":"message-retrying","headers":{"x-note":"kept","traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}},"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (12, 'c694a4af-8961-45f2-92e2-1cbccc80ee4a', '2026-12-27 11:59:08.228472+00', NULL, 0, 0, 16, 'default', 'message-retrying', 'message:ledger-in', '{"key":"message-retrying","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"source":{"topic":"ledger-in","partition":0,"offset":"11","timestamp":"1767225600011","key":"message-retrying","headers":{"x-note":"kept","traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}},"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (10, 'a7b1f3d3-a868-499a-b57e-a4d3af934ff1', '2026-12-27 11:59:08.228467+00', '2026-12-27 12:25:18.011076+00', 1, 0, 16, 'default', 'message-retrying', 'message:ledger-in', '{"key":"message-retrying","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚","fault":"error"}', '{"source":{"topic":"ledger-in","partition":0,"offset":"9","timestamp":"1767225600009","key":"message-retrying","headers":{"x-note":"kept","traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}},"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}', 'Failed for now');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (14, '61862112-3a1f-4bd6-87b7-0fb43ba3fad9', '2026-12-27 11:59:08.351907+00', NULL, 0, 0, 37, 'default', 'retrying', 'step', '{"key":"retrying","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', NULL, NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (15, '74a0c3c1-cd65-4e61-82a0-c63d3d544e00', '2026-12-27 11:59:08.351914+00', NULL, 0, 0, 37, 'default', 'retrying', 'step', '{"key":"retrying","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', NULL, NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (17, '1e52c0da-66f2-4593-9985-faf1b5c23d1c', '2026-12-27 11:59:08.351921+00', NULL, 0, 0, 43, 'default', 'postponed', 'step', '{"key":"postponed","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', NULL, NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (18, 'e43f6ebb-d9c4-49c4-997a-551ae40ed687', '2026-12-27 11:59:08.351925+00', NULL, 0, 0, 43, 'default', 'postponed', 'step', '{"key":"postponed","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', NULL, NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (20, '60e05c48-adea-428c-92b3-9274e0ff7e3b', '2026-12-27 11:59:08.351931+00', NULL, 0, 0, 55, 'default', 'blocked', 'step', '{"key":"blocked","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', NULL, NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (21, '45f4dcdd-4575-4d8c-9a51-edb91407c064', '2026-12-27 11:59:08.351934+00', NULL, 0, 0, 55, 'default', 'blocked', 'step', '{"key":"blocked","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', NULL, NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (13, '88234a3f-a03e-4282-8249-12663b0389b8', '2026-12-27 11:59:08.35169+00', '2026-12-27 12:16:54.844152+00', 1, 0, 37, 'default', 'retrying', 'step', '{"key":"retrying","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚","fault":"error"}', NULL, 'Failed for now');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (16, 'cf237bfb-441a-4b80-9868-8967d3e19e79', '2026-12-27 11:59:08.351918+00', '2026-12-27 12:29:08.396191+00', 0, 0, 43, 'default', 'postponed', 'step', '{"key":"postponed","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚","fault":"later"}', NULL, 'Not yet');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (19, '8883ec82-3578-4606-a74d-b93f10396590', '2026-12-27 11:59:08.351928+00', 'infinity', 1, 0, 55, 'default', 'blocked', 'step', '{"key":"blocked","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚","fault":"permanent"}', NULL, 'Failed for good');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (23, 'e3772b22-a590-4b7b-b66d-6d8e6eccd6d7', '2026-12-27 11:59:08.351944+00', NULL, 0, 0, 30, 'default', 'waiting', 'step', '{"key":"waiting","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚","fault":"hang"}', NULL, NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (24, 'b1b63f4d-e96e-4fc1-bb36-75e838744a07', '2026-12-27 11:59:08.352214+00', NULL, 0, 0, 30, 'default', 'waiting', 'step', '{"key":"waiting","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', NULL, NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (25, 'a3995f9e-36a1-4362-ba7c-c4590f88fe62', '2026-12-27 11:59:08.352219+00', NULL, 0, 0, 30, 'default', 'waiting', 'step', '{"key":"waiting","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', NULL, NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (26, 'dcd61328-1fd7-404c-a2a5-582a2d6938e0', '2026-12-27 11:59:08.352222+00', NULL, 0, 0, 3, 'default', 'sha256:918f05d473806b4fa6d38b2fae4343f648ca3bfd86713f4623ca90352caad97c', 'step', '{"key":"long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚","fault":"hang"}', NULL, NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (27, 'ac946b40-c98e-4452-bcc5-2628da094d88', '2026-12-27 11:59:08.352229+00', NULL, 0, 0, 3, 'default', 'sha256:918f05d473806b4fa6d38b2fae4343f648ca3bfd86713f4623ca90352caad97c', 'step', '{"key":"long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', NULL, NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (28, '517482f7-e63a-4af7-ad05-478ec2b0963f', '2026-12-27 11:59:08.352232+00', NULL, 0, 0, 3, 'default', 'sha256:918f05d473806b4fa6d38b2fae4343f648ca3bfd86713f4623ca90352caad97c', 'step', '{"key":"long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', NULL, NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (30, '257b0c37-28b0-4c1c-b22c-d24997ac5de4', '2026-12-27 11:59:10.518519+00', NULL, 0, 0, 83, 'publish:ledger-out', 'unsent', 'publish:ledger-out', '{"key":"unsent","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', NULL, NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (31, '3b3c009d-3190-4483-a5f3-31ac59bce2e5', '2026-12-27 11:59:10.518525+00', NULL, 0, 0, 83, 'publish:ledger-out', 'unsent', 'publish:ledger-out', '{"key":"unsent","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', NULL, NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (33, '8fcedad2-f5d8-4c2e-aa01-b228b1b37ac2', '2026-12-27 11:59:10.518535+00', NULL, 0, 0, 3, 'publish:ledger-out', 'sha256:918f05d473806b4fa6d38b2fae4343f648ca3bfd86713f4623ca90352caad97c', 'publish:ledger-out', '{"key":"long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-","n":2,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"key":"long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-"}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (34, '2f42d6f4-0871-4cc4-9b53-af26116eb883', '2026-12-27 11:59:10.51854+00', NULL, 0, 0, 3, 'publish:ledger-out', 'sha256:918f05d473806b4fa6d38b2fae4343f648ca3bfd86713f4623ca90352caad97c', 'publish:ledger-out', '{"key":"long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-","n":3,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"key":"long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-"}', NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (35, 'ea79ae40-7eea-4d9b-802b-f5e39dc12403', '2026-12-27 11:59:10.518543+00', NULL, 0, 0, 83, 'publish:ledger-out', 'unsent', 'publish:ledger-out', 'null', NULL, NULL);
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (29, '8557fc3c-70d5-4d91-8e5d-a1e32880b5b0', '2026-12-27 11:59:10.518441+00', '2026-12-27 11:59:11.309448+00', 0, 0, 83, 'publish:ledger-out', 'unsent', 'publish:ledger-out', '{"key":"unsent","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', NULL, 'Cannot publish: Connection error: connect ECONNREFUSED 127.0.0.1:27825');
INSERT INTO waybill.job (seq, id, created_at, run_at, attempts, starts, origin, queue, group_key, type, payload, meta, error) OVERRIDING SYSTEM VALUE VALUES (32, '629e94cc-2efa-4d52-9fa6-8f96628c8451', '2026-12-27 11:59:10.518529+00', '2026-12-27 11:59:11.309487+00', 0, 0, 3, 'publish:ledger-out', 'sha256:918f05d473806b4fa6d38b2fae4343f648ca3bfd86713f4623ca90352caad97c', 'publish:ledger-out', '{"key":"long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-","n":1,"text":"Tõnu''s \"ü\" \\ \u0000 🚚"}', '{"key":"long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-long-"}', 'Cannot publish: Connection error: connect ECONNREFUSED 127.0.0.1:27825');


--
-- Data for Name: lease; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (0, 101, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (1, 102, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (2, 103, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (3, 104, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (4, 105, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (5, 106, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (6, 107, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (7, 108, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (8, 109, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (9, 110, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (10, 111, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (11, 112, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (12, 113, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (13, 114, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (14, 115, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (15, 116, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (16, 117, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (17, 118, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (18, 119, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (19, 120, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (20, 121, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (21, 122, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (22, 123, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (23, 124, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (24, 125, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (25, 126, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (26, 127, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (27, 128, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (28, 129, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (29, 130, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (30, 131, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (31, 132, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (32, 133, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (33, 134, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (34, 135, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (35, 136, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (36, 137, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (37, 138, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (38, 139, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (39, 140, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (40, 141, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (41, 142, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (42, 143, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (43, 144, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (44, 145, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (45, 146, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (46, 147, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (47, 148, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (48, 149, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (49, 150, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (50, 151, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (51, 152, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (52, 153, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (53, 154, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (54, 155, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (55, 156, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (56, 157, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (57, 158, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (58, 159, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (59, 160, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (60, 161, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (61, 162, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (62, 163, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (63, 164, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (64, 165, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (65, 166, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (66, 167, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (67, 168, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (68, 169, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (69, 170, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (70, 171, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (71, 172, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (72, 173, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (73, 174, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (74, 175, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (75, 176, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (76, 177, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (77, 178, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (78, 179, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (79, 180, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (80, 181, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (81, 182, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (82, 183, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (83, 184, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (84, 185, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (85, 186, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (86, 187, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (87, 188, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (88, 189, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (89, 190, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (90, 191, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (91, 192, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (92, 193, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (93, 194, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (94, 195, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (95, 196, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (96, 197, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (97, 198, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (98, 199, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');
INSERT INTO waybill.lease (origin, epoch, owner, released_at, probation_until) VALUES (99, 200, NULL, '2026-12-27 11:59:12.171619+00', '1970-01-01 00:00:00+00');


--
-- Data for Name: migration; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.migration (id, "timestamp", name) VALUES (1, 1798156800000, 'CreateJobTables1798156800000');


--
-- Data for Name: recurring_job; Type: TABLE DATA; Schema: waybill; Owner: -
--

INSERT INTO waybill.recurring_job (type, last_tick) VALUES ('hourly', '2026-12-27 11:58:46.992771+00');


--
-- Name: entry_serial_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.entry_serial_seq', 9, true);


--
-- Name: migrations_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.migrations_id_seq', 1, true);


--
-- Name: dead_job_seq_seq; Type: SEQUENCE SET; Schema: waybill; Owner: -
--

SELECT pg_catalog.setval('waybill.dead_job_seq_seq', 2, true);


--
-- Name: delayed_job_seq_seq; Type: SEQUENCE SET; Schema: waybill; Owner: -
--

SELECT pg_catalog.setval('waybill.delayed_job_seq_seq', 4, true);


--
-- Name: job_seq_seq; Type: SEQUENCE SET; Schema: waybill; Owner: -
--

SELECT pg_catalog.setval('waybill.job_seq_seq', 35, true);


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

