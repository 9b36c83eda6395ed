/**
 * Takes a safeguard out of the services' databases, to show that the checker notices. `faults` are
 * those that the safeguard is there for.
 */
export const SABOTAGE = {
  dedup: {
    faults: ['kafka-replies-lost', 'kill'],
    sql: `
    CREATE FUNCTION forget_messages() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN DELETE FROM waybill.inbox_key; RETURN NULL; END $$;
    CREATE TRIGGER forget_messages AFTER INSERT ON waybill.inbox_key EXECUTE FUNCTION forget_messages()`,
  },

  // Loses one entry in a thousand.
  history: {
    faults: ['poison'],
    sql: `
    CREATE FUNCTION lose_entries() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN RETURN CASE WHEN random() > 0.001 THEN NEW END; END $$;
    CREATE TRIGGER lose_entries BEFORE INSERT ON waybill.history FOR EACH ROW EXECUTE FUNCTION lose_entries()`,
  },

  // Checks neither the lease's epoch nor that the job's row was still there.
  fence: {
    faults: ['freeze-in-commit'],
    sql: `
    DROP FUNCTION waybill.finish;
    CREATE FUNCTION waybill.finish(
      origins smallint[], queues text[], groups text[], seqs bigint[], epochs bigint[],
      sent text[], moved bigint[] DEFAULT '{}'
    ) RETURNS bigint[] LANGUAGE sql AS $$
      DELETE FROM waybill.job WHERE (origin, queue, group_key, seq) IN (
        SELECT * FROM unnest(origins, queues, groups, seqs)
      );
      SELECT '{}'::bigint[]
    $$;
    DROP FUNCTION waybill.finish_one;
    CREATE FUNCTION waybill.finish_one(smallint, text, text, bigint, bigint) RETURNS void LANGUAGE sql AS $$
      DELETE FROM waybill.job WHERE (origin, queue, group_key, seq) = ($1, $2, $3, $4)
    $$`,
  },
};
