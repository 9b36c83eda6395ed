// What a service's /ops routes send. Types only, so that the console can import them in a browser.

import type { Pause, Wait } from './waits.js';

export type { Pause, PauseResult, Wait } from './waits.js';

export type * from './history.js';

export type { ProcessReport } from './processes.js';

export type { Erasure, ErasureCounts, ErasureRequest } from './erasure.js';

/** A job that waits for its next attempt, waits for an operator, or is a dead letter. */
export type FailedState = 'retrying' | 'blocked' | 'dead';
/** A `waiting` job is in its group, and may be running. A `delayed` one has not joined it yet. */
export type JobState = 'waiting' | 'delayed' | FailedState;
/** What an operator can do with a job that has failed. */
export type Action = 'retry' | 'skip' | 'replay' | 'discard';

/**
 * One job; all whose error is exactly this one; or the listed jobs, less any whose error is not
 * `like` the one given. Errors are alike if they differ only in ids, times and positions.
 */
export type Selection =
  | { id: string }
  | { error: string; type?: string; state?: FailedState }
  | { ids: string[]; like?: string };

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
  /** The whole error, exactly. */
  error?: string;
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
  /** When it joined its group, or died. Null while it is delayed. */
  since: string | null;
  /** When its backoff or delay ends. */
  runAt: string | null;
  /** What holds it up, if anything does but its turn or a failure. */
  wait?: Wait;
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

/** Asks for a page of failures. */
export interface FailurePageRequest {
  /** Text that the error or the type must hold, in any case. */
  filter?: string;
  /** For each state, the `cursor` of the last set on the page before. */
  before?: Partial<Record<FailedState, string>>;
}

/** The jobs of one type and state whose errors are alike. `error` is that of the newest. */
export interface AlikeSet {
  state: FailedState;
  type: string;
  error: string;
  /** How many jobs it holds. */
  jobs: number;
  since: string;
  /** Stays the same while jobs come and go. */
  key: string;
  /** How many different errors it holds. */
  errors: number;
  /** When its newest job joined its group, or died. */
  latest: string;
  /** Sorts as `latest` does, also among the sets of other services. */
  cursor: string;
}

/** The next 25 sets of each state, newest first. */
export interface FailurePage {
  sets: AlikeSet[];
  /** How many sets of each state come after these. */
  older: Partial<Record<FailedState, number>>;
  /** Jobs that are in no set, because 5,000 different errors of their state are newer. */
  jobsLeftOut: number;
  /** The states of which only 10,000 jobs were read, so that their sets may be larger or missing. */
  capped?: FailedState[];
}

/** Asks for the jobs of the set whose error is `like` this one, under the page's filter. */
export interface SetRequest {
  state: FailedState;
  type: string;
  like: string;
  filter?: string;
  limit: number;
}

/** All that one service holds for a group. */
export interface GroupReport {
  origin: number;
  /** The instance that owns the group's origin, if one does. */
  owner: string | null;
  /** Each with its length and its first jobs, in order. With `capped`, it has more than `length`. */
  queues: { queue: string; length: number; capped?: true; jobs: JobSummary[] }[];
  /** The next 10 that are due. */
  delayed: JobSummary[];
  /** The newest 10 dead letters. */
  dead: JobSummary[];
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
  consumes: (TopicNames & { consumerGroup?: string; rate: number; lag: number | null })[];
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
  /** Only counts. */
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
  /** Messages that became jobs. The rest of `read` were invalid, filtered out or duplicates. */
  jobs: number;
  done?: true;
  error?: string;
}
