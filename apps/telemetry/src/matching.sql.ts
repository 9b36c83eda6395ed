/**
 * $1: vehicle ids. A conflict locks the row even though `WHERE false` updates nothing.
 * Sorted, so that two batches cannot deadlock.
 */
export const LOCK_VEHICLES = `
  INSERT INTO vehicle (id)
  SELECT DISTINCT unnest($1::text[]) ORDER BY 1
  ON CONFLICT (id) DO UPDATE SET id = excluded.id WHERE false`;

/** A window that has closed stays closed, even if an older message is replayed. */
export const SAVE_ASSIGNMENT = `
  INSERT INTO assignment (transport_id, vehicle_id, created_at, opens_at, closes_at)
  VALUES ($1, $2, $3, $4, $5)
  ON CONFLICT (transport_id) DO UPDATE SET closes_at = excluded.closes_at
  WHERE assignment.closes_at IS NULL`;

const WINDOW_HOLDS_POINT = `
  assignment.vehicle_id = point.vehicle_id
  AND point.recorded_at BETWEEN opens_at AND coalesce(closes_at, 'infinity')`;

const SELECT_MATCHED = `
  SELECT transport_id AS "transportId", lat, lon, recorded_at AS "recordedAt"
  FROM written WHERE transport_id IS NOT NULL ORDER BY serial`;

/** $1 to $4: the points, a column each. Returns those that are new and have a transport. */
export const STORE_POINTS = `
  WITH written AS (
    INSERT INTO position (vehicle_id, lat, lon, recorded_at, transport_id)
    SELECT vehicle_id, lat, lon, recorded_at, (
      SELECT transport_id FROM assignment WHERE ${WINDOW_HOLDS_POINT}
      ORDER BY created_at DESC LIMIT 1
    )
    FROM unnest($1::text[], $2::float8[], $3::float8[], $4::timestamptz[])
      AS point (vehicle_id, lat, lon, recorded_at)
    ON CONFLICT DO NOTHING
    RETURNING *
  ) ${SELECT_MATCHED}`;

/** $1: a transport id. Gives it the points that came before its plan, and returns them. */
export const MATCH_WAITING_POINTS = `
  WITH written AS (
    UPDATE position AS point SET transport_id = assignment.transport_id
    FROM assignment
    WHERE assignment.transport_id = $1 AND point.transport_id IS NULL AND ${WINDOW_HOLDS_POINT}
    RETURNING point.*
  ) ${SELECT_MATCHED}`;
