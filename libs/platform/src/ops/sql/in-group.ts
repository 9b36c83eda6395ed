/** True for the rows whose origin is $1 and whose group is $2. */
export const IN_GROUP = '(origin, group_key) = ($1, $2)';

/**
 * The queues that have jobs in origin $1, by one index probe for each. The index of `waybill.job` has
 * the queue before the group, so without them a search for a group would walk its whole origin.
 */
export const QUEUES_OF_ORIGIN = `ARRAY(
  WITH RECURSIVE walk (name) AS (
    SELECT '' COLLATE "C"
    UNION ALL
    SELECT (SELECT queue FROM waybill.job WHERE origin = $1 AND queue > name ORDER BY queue LIMIT 1)
    FROM walk WHERE name IS NOT NULL
  )
  SELECT name FROM walk WHERE name > ''
)`;

/** `IN_GROUP`, for `waybill.job`. */
export const JOB_IN_GROUP = `${IN_GROUP} AND queue = ANY (${QUEUES_OF_ORIGIN})`;
