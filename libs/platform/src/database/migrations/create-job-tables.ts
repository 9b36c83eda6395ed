import type { MigrationInterface, QueryRunner } from 'typeorm';

// These tables turn over many times a minute, so they are vacuumed by count and not by share.
// Truncating the empty end of a table would take an exclusive lock on it.
const EAGER_VACUUM = `WITH (
  autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000,
  autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false, vacuum_index_cleanup = on
)`;

// For functions that run on the service's connections, as INDEX_PROBES_ONLY is for the library's.
const INDEX_PROBES_ONLY = `
  SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off
  SET enable_mergejoin = off SET jit = off SET plan_cache_mode = force_generic_plan`;

const JOBS = `
  CREATE TABLE waybill.job (
    seq        bigint GENERATED ALWAYS AS IDENTITY, -- the order within a group
    id         uuid NOT NULL,                       -- stable through retries and replays
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    run_at     timestamptz,                         -- NULL: may run; 'infinity': blocked
    attempts   integer NOT NULL DEFAULT 0,
    starts     smallint NOT NULL DEFAULT 0,         -- unfinished starts, counted after a crash
    origin     smallint NOT NULL,
    queue      text COLLATE "C" NOT NULL,
    group_key  text COLLATE "C" NOT NULL,
    type       text COLLATE "C" NOT NULL,
    payload    text NOT NULL,                       -- JSON; jsonb would refuse NUL
    meta       text,                                -- JSON: trace, and the source of a message
    error      text,
    PRIMARY KEY (origin, queue, group_key, seq)
  ) ${EAGER_VACUUM};
  -- Only jobs that have failed are in it, so the others do not pay for it.
  CREATE INDEX job_failing ON waybill.job (run_at) WHERE error IS NOT NULL;

  CREATE TABLE waybill.delayed_job (
    seq       bigint GENERATED ALWAYS AS IDENTITY,
    id        uuid NOT NULL,
    due_at    timestamptz NOT NULL,
    origin    smallint NOT NULL,
    queue     text COLLATE "C" NOT NULL,
    group_key text COLLATE "C" NOT NULL,
    type      text COLLATE "C" NOT NULL,
    payload   text NOT NULL,
    meta      text,
    PRIMARY KEY (due_at, seq)
  ) ${EAGER_VACUUM};

  CREATE TABLE waybill.recurring_job (
    type      text COLLATE "C" PRIMARY KEY,
    last_tick timestamptz NOT NULL
  );

  CREATE TABLE waybill.dead_job (
    seq       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id        uuid NOT NULL,
    died_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    attempts  integer NOT NULL DEFAULT 0,
    origin    smallint NOT NULL,
    queue     text COLLATE "C" NOT NULL,
    group_key text COLLATE "C" NOT NULL,
    type      text COLLATE "C" NOT NULL,
    payload   bytea,                                -- as it arrived; NULL is a tombstone
    meta      text,
    error     text NOT NULL
  );
  CREATE INDEX dead_job_id ON waybill.dead_job (id);
  CREATE INDEX dead_job_died_at ON waybill.dead_job (died_at);

  CREATE TABLE waybill.inbox (
    key         bytea PRIMARY KEY,                  -- a hash of the message's identity
    received_at timestamptz NOT NULL DEFAULT now()
  );
  CREATE INDEX inbox_received_at ON waybill.inbox (received_at);`;

const LEASES = `
  CREATE TABLE waybill.instance (
    id         text PRIMARY KEY,
    expires_at timestamptz NOT NULL,                -- its leases end with it
    assigned   smallint[] NOT NULL                  -- the origins that Kafka says it should own
  ) WITH (fillfactor = 10);

  CREATE SEQUENCE waybill.lease_epoch;
  CREATE TABLE waybill.lease (
    origin          smallint PRIMARY KEY,
    epoch           bigint NOT NULL UNIQUE DEFAULT nextval('waybill.lease_epoch'),
    owner           text,
    released_at     timestamptz NOT NULL DEFAULT 'epoch',
    probation_until timestamptz NOT NULL DEFAULT 'epoch'
  ) WITH (fillfactor = 50);
  INSERT INTO waybill.lease (origin) SELECT generate_series(0, 99);

  -- Those of the epochs that still hold. The epoch is a key, so the lock blocks a takeover until
  -- the caller commits, and blocks nothing else.
  CREATE FUNCTION waybill.fence(epochs bigint[]) RETURNS bigint[] LANGUAGE plpgsql AS $$
  BEGIN
    RETURN ARRAY(
      SELECT lease.epoch FROM waybill.lease
      WHERE lease.epoch = ANY (epochs)
        AND (SELECT expires_at FROM waybill.instance WHERE id = lease.owner) > clock_timestamp()
      FOR KEY SHARE
    );
  END $$;

  -- Ends the jobs whose lease still holds, and returns those that it could not end.
  CREATE FUNCTION waybill.finish(
    origins smallint[], queues text[], groups text[], seqs bigint[], epochs bigint[]
  ) RETURNS bigint[] LANGUAGE plpgsql ${INDEX_PROBES_ONLY} AS $$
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

  -- Ends all of the jobs or fails, so that a COMMIT can follow it unseen.
  CREATE PROCEDURE waybill.finish_all(
    origins smallint[], queues text[], groups text[], seqs bigint[], epochs bigint[]
  ) LANGUAGE plpgsql AS $$
  BEGIN
    IF waybill.finish(origins, queues, groups, seqs, epochs) <> '{}' THEN
      RAISE 'The jobs are no longer ours' USING ERRCODE = 'WB001';
    END IF;
  END $$;`;

export class CreateJobTables1798156800000 implements MigrationInterface {
  readonly name = 'CreateJobTables1798156800000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(JOBS);
    await runner.query(LEASES);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP ROUTINE waybill.finish_all, waybill.finish, waybill.fence;
      DROP TABLE waybill.job, waybill.delayed_job, waybill.recurring_job, waybill.dead_job,
        waybill.inbox, waybill.lease, waybill.instance;
      DROP SEQUENCE waybill.lease_epoch`);
  }
}
