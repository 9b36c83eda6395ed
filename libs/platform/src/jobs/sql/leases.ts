import type { StatementPool } from '../../database/statement-pool.js';

export interface LeaseRow {
  origin: number;
  epoch: string;
  mine: boolean;
  /** How long it has had no living owner, or null if it has one. */
  freeForMs: number | null;
  /** Whether it has no owner because that one let it go, and not because it died. */
  released: boolean;
  /** Whether it is assigned to another living instance. */
  wanted: boolean;
  probation: boolean;
  /** Postgres's clock, in one of the rows. */
  now?: number | null;
  /** Set once the origin has been handed over: the groups whose running jobs have stayed behind. */
  groups?: string[] | null;
}

/** A lease that is given up, but for the groups whose jobs still run under it. */
export interface Release {
  epoch: string;
  groups: string[];
}

const PROBATION_MS = 60_000;

// After Postgres's clock has stepped back, stored times lie in the future. `rewound` brings a dead
// instance's end back within one lease, and a release counts however late it seems to be.
const RENEW = {
  name: 'renew leases',
  text: `
    WITH renewed AS (
      INSERT INTO waybill.instance (id, expires_at, origins, lasts)
      VALUES ($1, clock_timestamp() + $2 * interval '1 ms', $3, $2 * interval '1 ms')
      ON CONFLICT (id) DO UPDATE
      SET expires_at = excluded.expires_at, origins = excluded.origins, lasts = excluded.lasts
    ), rewound AS (
      UPDATE waybill.instance SET expires_at = clock_timestamp() + coalesce(lasts, $2 * interval '1 ms')
      WHERE id = ANY (ARRAY(
        SELECT id FROM waybill.instance
        WHERE id <> $1 AND isfinite(expires_at)
          AND expires_at > clock_timestamp() + coalesce(lasts, $2 * interval '1 ms')
        FOR UPDATE SKIP LOCKED
      ))
    ), others AS MATERIALIZED (
      SELECT * FROM waybill.instance WHERE id <> $1
    )
    SELECT origin, epoch, groups, owner IS NOT DISTINCT FROM $1 AS mine, owner IS NULL AS released,
      probation_until BETWEEN now() AND now() + $4 * interval '1 ms' AS probation,
      EXISTS (SELECT FROM others WHERE expires_at > now() AND origin = ANY (origins)) AS wanted,
      CASE WHEN owner IS DISTINCT FROM $1 AND coalesce(ends.at <= now(), true)
        THEN abs(date_part('epoch', now() - coalesce(ends.at, released_at))) * 1000 END AS "freeForMs",
      CASE WHEN origin = 0 THEN date_part('epoch', now()) * 1000 END AS now
    FROM waybill.lease, LATERAL (
      SELECT (SELECT expires_at FROM others WHERE id = owner) AS at
    ) AS ends
    WHERE groups IS NULL OR owner = $1
      OR origin IN (SELECT origin FROM waybill.lease WHERE owner = $1 AND groups IS NULL)`,
};

const EXTEND = `
  UPDATE waybill.instance SET expires_at = clock_timestamp() + $2 * interval '1 ms' WHERE id = $1`;

// A job that is committing holds its lease's epoch. That lease is skipped, and tried again later.
const STILL_FREE = `ARRAY(
  SELECT epoch FROM waybill.lease
  WHERE epoch = ANY ($2::bigint[])
    AND NOT EXISTS (SELECT FROM waybill.instance WHERE id = owner AND expires_at > clock_timestamp())
  FOR UPDATE SKIP LOCKED
)`;

const ACQUIRE = {
  name: 'acquire leases',
  text: `
    UPDATE waybill.lease SET owner = $1, epoch = DEFAULT,
      probation_until = CASE WHEN owner IS NULL THEN probation_until ELSE now() + $3 * interval '1 ms' END
    WHERE epoch = ANY (${STILL_FREE})
    RETURNING origin`,
};

const REVOKE = {
  name: 'revoke group leases',
  text: `
    WITH revoked AS (
      DELETE FROM waybill.lease WHERE epoch = ANY (${STILL_FREE}) RETURNING origin, owner
    ), watched AS (
      UPDATE waybill.lease SET probation_until = now() + $3 * interval '1 ms'
      WHERE owner = $1 AND groups IS NULL AND origin IN (SELECT origin FROM revoked WHERE owner IS NOT NULL)
    )
    SELECT origin FROM revoked`,
};

// Safe to repeat. The origin's next owner deletes a row that has no groups left.
const RELEASE = {
  name: 'release leases',
  text: `
    WITH it AS (
      SELECT epoch, it.groups, it.groups <> '{}' AS stays, lease.groups IS NULL AS whole
      FROM json_to_recordset($2) AS it (epoch bigint, groups text[]) JOIN waybill.lease USING (epoch)
    ), released AS (
      UPDATE waybill.lease SET owner = CASE WHEN stays THEN owner END, released_at = now(),
        groups = CASE WHEN stays OR lease.groups IS NOT NULL THEN it.groups END
      FROM it WHERE lease.epoch = it.epoch AND owner = $1
      RETURNING origin, probation_until, stays AND whole AS splits
    )
    INSERT INTO waybill.lease (origin, released_at, probation_until)
    SELECT origin, now(), probation_until FROM released WHERE splits`,
};

const LEAVE = {
  name: 'leave',
  text: `
    WITH released AS (UPDATE waybill.lease SET owner = NULL, released_at = now() WHERE owner = $1)
    DELETE FROM waybill.instance WHERE id = $1 OR expires_at < now() - interval '1 hour'`,
};

const INSTANCES = {
  name: 'read instances',
  text: `SELECT id, date_part('epoch', expires_at - now()) * 1000 AS "leftMs" FROM waybill.instance`,
};

/** The instances that have not left, each with the time until its leases end, which may have passed. */
export function readInstances(pool: StatementPool): Promise<{ id: string; leftMs: number }[]> {
  return pool.run(INSTANCES);
}

/** A renewal that reads nothing, and does not bring back an instance that has left. */
export function extension(instanceId: string, ttlMs: number): { text: string; values: unknown[] } {
  return { text: EXTEND, values: [instanceId, ttlMs] };
}

/** One instance's statements on the lease table. */
export class LeaseTable {
  constructor(
    private readonly pool: StatementPool,
    private readonly instanceId: string,
  ) {}

  /** Renews all of the instance's leases, says which origins it wants, and reads the leases. */
  renew(ttlMs: number, assigned: number[]): Promise<LeaseRow[]> {
    return this.pool.run<LeaseRow>(RENEW, [this.instanceId, ttlMs, assigned, PROBATION_MS]);
  }

  /** Takes those of the leases that are still free, and tells how many. */
  async acquire(leases: LeaseRow[]): Promise<number> {
    const epochs = leases.map((lease) => lease.epoch);
    return (await this.pool.run(ACQUIRE, [this.instanceId, epochs, PROBATION_MS])).length;
  }

  /** Ends those of the group leases that are still free, and tells how many. */
  async revoke(leases: LeaseRow[]): Promise<number> {
    const epochs = leases.map((lease) => lease.epoch);
    return (await this.pool.run(REVOKE, [this.instanceId, epochs, PROBATION_MS])).length;
  }

  async release(releases: Release[]): Promise<void> {
    await this.pool.run(RELEASE, [this.instanceId, JSON.stringify(releases)]);
  }

  async leave(): Promise<void> {
    await this.pool.run(LEAVE, [this.instanceId]);
  }
}
