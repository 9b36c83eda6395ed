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
  INSERT INTO assignment (transport_id, vehicle_id, created_at, opens_at, due_at, closes_at)
  VALUES ($1, $2, $3, $4, $5, $6)
  ON CONFLICT (transport_id) DO UPDATE SET due_at = excluded.due_at, closes_at = excluded.closes_at
  WHERE assignment.closes_at IS NULL`;

// Of the transports whose windows hold a point, the one that was planned last takes it.
// A date far ahead of both the clock and the plan is wrong, and would make all later points late.
const OWNER_OF_POINT = `(
  SELECT transport_id FROM assignment
  WHERE assignment.vehicle_id = point.vehicle_id AND point.recorded_at BETWEEN opens_at
    AND least(closes_at, greatest(point.received_at, opens_at, due_at) + interval '24 hours')
  ORDER BY created_at DESC, transport_id LIMIT 1
)`;

const SELECT_MATCHED = `
  SELECT transport_id AS "transportId", lat, lon, recorded_at AS "recordedAt", vehicle_id AS "vehicleId"
  FROM written WHERE transport_id IS NOT NULL ORDER BY serial`;

/** $1 to $4: the points, a column each. Returns those that are new and have a transport. */
export const STORE_POINTS = `
  WITH written AS (
    INSERT INTO position (vehicle_id, lat, lon, recorded_at, transport_id)
    SELECT vehicle_id, lat, lon, recorded_at, ${OWNER_OF_POINT}
    FROM (
      SELECT *, now() FROM unnest($1::text[], $2::float8[], $3::float8[], $4::timestamptz[])
    ) point (vehicle_id, lat, lon, recorded_at, received_at)
    ON CONFLICT DO NOTHING
    RETURNING *
  ) ${SELECT_MATCHED}`;

/**
 * $1: a transport id. Its window is new or has closed, so it takes the points that came before its
 * plan, and gives up those that came before its end was known. Returns those that have a new owner.
 */
export const MATCH_AGAIN = `
  WITH changed AS (SELECT * FROM assignment WHERE transport_id = $1),
  doubtful AS (
    SELECT position.* FROM changed JOIN position USING (vehicle_id)
    WHERE recorded_at BETWEEN opens_at AND coalesce(closes_at, 'infinity')
      AND position.transport_id IS DISTINCT FROM $1
    UNION ALL
    SELECT position.* FROM changed JOIN position USING (transport_id) WHERE recorded_at > closes_at
  ),
  written AS (
    UPDATE position SET transport_id = point.owner
    FROM (SELECT vehicle_id, recorded_at, ${OWNER_OF_POINT} AS owner FROM doubtful point) point
    WHERE (position.vehicle_id, position.recorded_at) = (point.vehicle_id, point.recorded_at)
      AND position.transport_id IS DISTINCT FROM point.owner
    RETURNING position.*
  ) ${SELECT_MATCHED}`;

/** A point of the transport $1 within $4 metres of the place ($2, $3), by the haversine formula. */
export const POINT_NEAR = `
  SELECT FROM position
  WHERE transport_id = $1
    AND sind((lat - $2) / 2) ^ 2 + cosd(lat) * cosd($2) * sind((lon - $3) / 2) ^ 2
      <= sin($4::float8 / 2 / 6371000) ^ 2
  LIMIT 1`;
