/** The share of an interval that is planned for. The rest is for records slower than the p95. */
const HEADROOM = 0.8;

export interface PollInputs {
  /** The time to store one record. */
  p95Ms: number;
  partitions: number;
  consumers: number;
  maxPollIntervalMs: number;
  maxPollRecords: number;
  sessionTimeoutMs: number;
  storeTimeoutMs: number;
}

export interface PollLimits {
  /** What the whole group can take in one interval. */
  groupRecords: number;
  /** One consumer's share. Giving each the group's figure would overrun the interval. */
  consumerRecords: number;
  /** The highest safe KAFKA_MAX_POLL_RECORDS: that share, if Postgres lets one store last as long. */
  mostRecords: number;
  /** The lowest safe KAFKA_MAX_POLL_INTERVAL for the present KAFKA_MAX_POLL_RECORDS. */
  leastIntervalMs: number;
  fits: boolean;
}

export function pollLimits(inputs: PollInputs): PollLimits {
  const { p95Ms, maxPollIntervalMs, maxPollRecords } = inputs;
  const recordsIn = (millis: number): number => (millis * HEADROOM) / p95Ms;
  const busy = Math.min(inputs.partitions, inputs.consumers);
  const mostRecords = Math.floor(recordsIn(Math.min(maxPollIntervalMs, inputs.storeTimeoutMs)));
  const neededMs = Math.ceil((maxPollRecords * p95Ms) / HEADROOM / 1000) * 1000;
  return {
    groupRecords: Math.floor(recordsIn(maxPollIntervalMs * busy)),
    consumerRecords: Math.floor(recordsIn(maxPollIntervalMs)),
    mostRecords,
    leastIntervalMs: Math.max(neededMs, inputs.sessionTimeoutMs),
    fits: maxPollRecords <= mostRecords,
  };
}
