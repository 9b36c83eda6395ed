// What a service's /ops routes send. Types only, so that the console can import them in a browser.

import type { Pause, Wait } from './waits.js';

export type { Pause, PauseResult, Wait } from './waits.js';

export type * from './backfill.js';
export type * from './history.js';
export type * from './groups.js';
export type * from './sets.js';

export type { ProcessReport } from './processes.js';

export type { Erasure, ErasureCounts, ErasureRequest } from './erasure.js';

/** A job that waits for its next attempt, waits for an operator, or is a dead letter. */
export type FailedState = 'retrying' | 'blocked' | 'dead';
/** A `waiting` job is in its group, and may be running. A `delayed` one has not joined it yet. */
export type JobState = 'waiting' | 'delayed' | FailedState;
/** What an operator can do with a job that has failed. */
export type Action = 'retry' | 'skip' | 'replay' | 'discard';

/** One job; all whose error is exactly this one; or the listed jobs. */
export type Selection =
  | { id: string }
  | { error: string; type?: string; state?: FailedState }
  | {
      ids: string[];
      /** Leaves out a job whose error is none of these. */
      errors?: string[];
      /** Leaves out a job whose error differs from this one in more than ids, times and positions. */
      like?: string;
      /** For a `keep: 'latest'` type, a retry or a skip also takes the job that now heads each group. */
      successors?: { type: string; groups: string[] };
    };

/**
 * How an action is carried out.
 *
 * @example
 * await operator.skip({ ids }, 'ada', { deadline: Date.now() + 8000 });
 */
export interface ActionOptions {
  /** Milliseconds since 1970, by the service's clock. What is not done by then is left undone. */
  deadline?: number;
}

/** Asks for a list of the jobs that meet every condition given. */
export interface JobFilter {
  state?: JobState;
  type?: string;
  group?: string;
  limit: number;
}

/** What an action has done. */
export interface ActionResult {
  /** How many jobs it has changed. */
  changed: number;
  /** Dead letters that stay dead, because their topic's schema still refuses them. */
  refused: number;
  /** Why the first of those was refused. */
  reason?: string;
  /** The deadline passed. `changed` counts what was done before it. */
  timedOut?: true;
  /** A replay ended early, at a message that could not be judged. `reason` says why. */
  stopped?: true;
}

/** Text where the bytes are UTF-8. */
export type Bytes = string | { base64: string };

/** A job as a list shows it. */
export interface JobSummary {
  id: string;
  state: JobState;
  type: string;
  queue: string;
  group: string;
  /** How many attempts it has used. */
  attempts: number;
  /** Its last error, if it has failed. */
  error: string | null;
  /** When it joined its group, first failed or died. A job that replaces another keeps its first failure. Null while it is delayed. */
  since: string | null;
  /** When its backoff or delay ends. */
  runAt: string | null;
  /** What holds it up, if anything does but its turn or a failure. */
  wait?: Wait;
  /** Null unless it has taken a checkpoint. */
  progress: Progress | null;
}

/** How far a long job has come. A dead letter has only its cursor. */
export interface Progress {
  /** The beginning of its JSON. */
  cursor: string;
  checkpoints: number | null;
  /** When it took the last. */
  at: string | null;
}

/** A job with its payload, and where it came from. */
export interface JobDetail extends JobSummary {
  origin: number;
  /** What `fairBy` gave for it. */
  tenant?: string;
  /** Null for a refused tombstone. */
  payload: string | null;
  /** How `payload` is written. Bytes that are not UTF-8 come in base64. */
  encoding: 'utf8' | 'base64';
  /** The message that it was made from, if any. */
  source: {
    topic: string;
    partition: number;
    offset: string;
    key: Bytes | null;
    headers: Record<string, Bytes | Bytes[] | null>;
  } | null;
  traceId: string | null;
  /** The correlation id and the propagated headers. */
  context: Record<string, string>;
}

/** One job type's figures, for the whole service. */
export interface TypeReport {
  type: string;
  /** Jobs done per second. */
  rate: number;
  /** Jobs that have joined their group and are not done, including those that have failed. */
  waiting: number;
  delayed: number;
  retrying: number;
  blocked: number;
  dead: number;
  /** The age of the oldest waiting job. */
  oldestSeconds: number;
  /** The figures that come from a sample of a large table. `oldestSeconds` can then be too low. */
  estimated?: ('waiting' | 'retrying' | 'blocked' | 'delayed' | 'dead' | 'oldestSeconds')[];
}

/** One point of the console's charts. Its figures are those of `TypeReport`, over all types. */
export interface HistoryPoint {
  /** Seconds since 1970. */
  time: number;
  rate: number;
  waiting: number;
  oldestSeconds: number;
  /** How long before `time` the jobs were counted. */
  countsAgeMs: number;
}

/** Which instance runs the jobs of each of a service's origins. */
export interface Ownership {
  /** The living instances. */
  instances: string[];
  /** The owner of each origin, by its number. Null if it has none. */
  owners: (string | null)[];
}

/** A topic's name in code and in Kafka. */
export interface TopicNames {
  /** As its contract has it. */
  topic: string;
  /** With the prefix. */
  kafkaName: string;
}

/** The whole service, whichever instance answers. */
export interface Overview extends Ownership {
  /** What the health checks of all instances find, apart from pauses, and which instances are silent. */
  problems: string[];
  pauses: Pause[];
  /** By type, for those that are paused or whose work is held up. */
  waits: Record<string, Wait>;
  types: TypeReport[];
  /** `lag` is null while Kafka does not answer. */
  consumes: (TopicNames & { rate: number; lag: number | null })[];
  /** `waiting` counts the messages in the outbox. */
  publishes: (TopicNames & { rate: number; waiting: number })[];
  /** The last ten minutes, oldest first. */
  history: HistoryPoint[];
}

/** An overview that comes in an outage too, and says how old its figures are. */
export interface Status extends Overview {
  /** The service's clock, in milliseconds since 1970. */
  time: number;
  /** Why a server did not answer just now. Without Postgres, the ownership is empty. */
  down: { postgres?: string; kafka?: string };
  /** Null before the first count. */
  countsAgeMs: number | null;
  /** Null before the first measurement. */
  lagAgeMs: number | null;
  /** The job types whose policy is `keep: 'latest'`. */
  keepsLatest: string[];
}

/** What `waybill tune` works from. */
export interface ConsumerTiming {
  maxPollIntervalMs: number;
  maxPollRecords: number;
  sessionTimeoutMs: number;
  /** Postgres cancels a store that takes longer, whatever the poll interval. */
  storeTimeoutMs: number;
  /** The number of living instances, and at least 1. */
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

/** Asks a service to make jobs again of a topic's messages in a range of time. */
export interface ReconsumeRequest {
  topic: string;
  /** Milliseconds since 1970. */
  from: number;
  to?: number;
  /** Only the messages with one of these keys. */
  keys?: string[];
  /** Only the messages that have, for each of these names, one of the values given for it. */
  headers?: { name: string; value: string }[];
  /** Only counts. With `keys` or `headers`, it has to read the range for that. */
  dryRun?: boolean;
  /** Makes jobs only of the messages that the service has no record of, as after a restore. */
  missingOnly?: boolean;
}

/** One line of the answer to a reconsume. The last has `done` or `error`. */
export interface ReconsumeProgress {
  /** Offsets in the range, which on a compacted topic are more than the messages. */
  total: number;
  /** Messages that have been read so far. */
  read: number;
  /** Those of `read` that have the request's keys and headers. Absent if it names none. */
  matched?: number;
  /** Batches that were left out because their keys and headers cannot be read. Absent if none. */
  unreadable?: number;
  /** Messages that became jobs. The rest were invalid, filtered out or duplicates. */
  jobs: number;
  done?: true;
  error?: string;
}
