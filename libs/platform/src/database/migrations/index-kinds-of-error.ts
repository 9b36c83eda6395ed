import type { MigrationInterface, QueryRunner } from 'typeorm';

const UUID = '[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}';
const NUMBER = '[0-9]\\w*';
// With two digits, so that "cus_9s8Df7" is an id and "address2" is a name.
const ID = '[a-z_]+[0-9][a-z_]*[0-9]\\w*';

// "HTTP 404" and "HTTP 503" are different troubles, and so are "error 402" and "error 503". They are
// found apart, since a lookbehind takes quadratic time and every failure is written through this.
const STATUS =
  '(?:HTTP|status|code|answered|returned):? [0-9]\\w{0,6}\\M|(?:error|with|got):? [45][0-9][0-9]\\M';

// The same for errors of a type that differ only in ids, times and positions. It uses one collation,
// since that decides what a letter is. Its cost keeps the planner from calling it for each row.
const KIND = `
  CREATE OR REPLACE FUNCTION waybill.kind_of_error(type text, error text) RETURNS uuid
  LANGUAGE plpgsql IMMUTABLE STRICT COST 10000 AS $$ BEGIN
    RETURN md5(concat_ws(' ', type COLLATE "C",
      regexp_replace(error COLLATE "C", $re$\\m(?:${UUID}|${NUMBER}|${ID})$re$, '#', 'gi'),
      ARRAY(SELECT regexp_matches(error COLLATE "C", $re$${STATUS}$re$, 'gi'))));
  END $$`;

const STATE = `CASE WHEN error IS NULL THEN 'waiting' WHEN run_at = 'infinity' THEN 'blocked' ELSE 'retrying' END`;

// Only jobs that have failed are in them. No other index has the order "seq + 0", so the planner
// cannot choose to look for a kind along the primary key.
const INDEXES = {
  job_kind: `waybill.job ((${STATE}), waybill.kind_of_error(type, error), coalesce(failing_since, created_at))
    WHERE error IS NOT NULL`,
  dead_job_kind: 'waybill.dead_job (waybill.kind_of_error(type, error), (seq + 0))',
};

export class IndexKindsOfError1798900010000 implements MigrationInterface {
  readonly name = 'IndexKindsOfError1798900010000';
  // The indexes are built while running instances go on writing.
  readonly transaction = false;

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(KIND);
    for (const [name, definition] of Object.entries(INDEXES)) {
      // A build that was interrupted leaves an index that cannot be used.
      await runner.query(`DROP INDEX CONCURRENTLY IF EXISTS waybill.${name}`);
      await runner.query(`CREATE INDEX CONCURRENTLY ${name} ON ${definition}`);
    }
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP FUNCTION waybill.kind_of_error CASCADE');
  }
}
