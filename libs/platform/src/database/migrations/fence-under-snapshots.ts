import type { MigrationInterface, QueryRunner } from 'typeorm';

const fence = (moment: string): string => `
  CREATE OR REPLACE FUNCTION waybill.fence(epochs bigint[]) RETURNS bigint[] LANGUAGE plpgsql AS $$
  BEGIN
    RETURN ARRAY(
      SELECT lease.epoch FROM waybill.lease
      WHERE lease.epoch = ANY (epochs)
        AND (SELECT expires_at FROM waybill.instance WHERE id = lease.owner) > ${moment}
      FOR KEY SHARE
    );
  END $$`;

// Above READ COMMITTED a transaction sees no renewal since it began, so a long one would find its
// lease expired every time. It asks whether the lease held at its start. A takeover since then has
// changed the epoch, and the lock fails with a serialization error.
const MOMENT = `
  CASE WHEN current_setting('transaction_isolation') = 'read committed'
    THEN clock_timestamp() ELSE now() END`;

export class FenceUnderSnapshots1798403600000 implements MigrationInterface {
  readonly name = 'FenceUnderSnapshots1798403600000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(fence(MOMENT));
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(fence('clock_timestamp()'));
  }
}
