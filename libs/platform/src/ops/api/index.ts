// What a service's /ops routes send. Types only, so that the console can import them in a browser.

export type { ProcessReport } from './processes.js';

export type FailedState = 'retrying' | 'blocked' | 'dead';
export type JobState = 'waiting' | 'delayed' | FailedState;
export type Action = 'retry' | 'skip' | 'replay';

/** One job, or all whose error is exactly this one. */
export type Selection = { id: string } | { error: string; type?: string; state?: FailedState };

export interface JobFilter {
  state?: JobState;
  type?: string;
  group?: string;
  /** The whole error, exactly. */
  error?: string;
  limit: number;
}

export interface ActionResult {
  changed: number;
  /** Dead letters that stay dead, because their topic's schema still refuses them. */
  refused: number;
  /** Why the first of those was refused. */
  reason?: string;
}

export interface JobSummary {
  id: string;
  state: JobState;
  type: string;
  queue: string;
  group: string;
  attempts: number;
  error: string | null;
  /** When it joined its group, or died. Null while it is delayed. */
  since: string | null;
  /** When its backoff or delay ends. */
  runAt: string | null;
}

export interface JobDetail extends JobSummary {
  origin: number;
  /** Null for a refused tombstone. */
  payload: string | null;
  encoding: 'utf8' | 'base64';
  source: { topic: string; partition: number; offset: string } | null;
  traceId: string | null;
  /** The correlation id and the propagated headers. A service of an earlier release sends none. */
  context?: Record<string, string>;
}

/** The jobs of one type and state that have the same error. */
export interface FailureSet {
  state: FailedState;
  type: string;
  error: string;
  jobs: number;
  since: string;
}

export interface Failures {
  /** The largest of each state. */
  sets: FailureSet[];
  /** How many sets were left out. */
  more: number;
}

/** All that one service holds for a group. */
export interface GroupReport {
  origin: number;
  owner: string | null;
  /** Each with its length and its first jobs, in order. */
  queues: { queue: string; length: number; jobs: JobSummary[] }[];
  delayed: JobSummary[];
  dead: JobSummary[];
}

export interface TypeReport {
  type: string;
  /** Jobs done per second. */
  rate: number;
  waiting: number;
  delayed: number;
  retrying: number;
  blocked: number;
  dead: number;
  oldestSeconds: number;
  /** The figures that come from a sample of a large table. `oldestSeconds` can then be too low. */
  estimated?: ('waiting' | 'retrying' | 'blocked' | 'delayed' | 'dead' | 'oldestSeconds')[];
}

export interface HistoryPoint {
  /** Seconds since 1970. */
  time: number;
  rate: number;
  waiting: number;
  oldestSeconds: number;
}

export interface Ownership {
  /** The living instances. */
  instances: string[];
  /** By origin. */
  owners: (string | null)[];
}

export interface TopicNames {
  /** As its contract has it. */
  topic: string;
  /** With the prefix. A service of an older release does not tell it. */
  kafkaName?: string;
}

/** The whole service, whichever instance answers. Only `problems` is that instance's own. */
export interface Overview extends Ownership {
  problems: string[];
  types: TypeReport[];
  /** `lag` is null while Kafka does not answer. */
  consumes: (TopicNames & { consumerGroup?: string; rate: number; lag: number | null })[];
  publishes: (TopicNames & { rate: number; waiting: number })[];
  history: HistoryPoint[];
}

/** What `waybill tune` works from. */
export interface ConsumerTiming {
  maxPollIntervalMs: number;
  maxPollRecords: number;
  sessionTimeoutMs: number;
  /** Postgres cancels a store that takes longer, whatever the poll interval. */
  storeTimeoutMs: number;
  consumers: number;
  topics: {
    topic: string;
    partitions: number;
    records: number;
    p95Ms: number | null;
    /** The records in the store that `p95Ms` comes from. */
    storeSize: number;
  }[];
}

export interface ReconsumeRequest {
  topic: string;
  /** Milliseconds since 1970. */
  from: number;
  to?: number;
  /** Only counts. */
  dryRun?: boolean;
  /** Makes jobs only of the messages that the service has no record of, as after a restore. */
  missingOnly?: boolean;
}

/** One line of the answer to a reconsume. The last has `done` or `error`. */
export interface ReconsumeProgress {
  /** Offsets in the range, which on a compacted topic are more than the messages. */
  total: number;
  read: number;
  /** Messages that became jobs. The rest of `read` were invalid, filtered out or duplicates. */
  jobs: number;
  done?: true;
  error?: string;
}
