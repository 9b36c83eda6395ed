import type { Ending } from '../../jobs/sql/record-history.js';

/** An ending, or the state of a job that has not had one yet. */
export type Outcome = Ending | 'waiting' | 'delayed' | 'retrying' | 'blocked';

/** Where a message is in Kafka. */
export interface MessagePlace {
  topic: string;
  partition: number;
  offset: number;
}

/** One thing that has happened to a job, or a job that is still to end. */
export interface Entry {
  /** The job's. That of a published message is its `ce_id`. */
  id: string;
  type: string;
  group: string;
  outcome: Outcome;
  /** In UTC to the microsecond, so that it sorts as text. Of a delayed job, when it is due. */
  at: string;
  /** When the job joined its group. */
  arrived: string | null;
  attempts: number;
  /** The last one, also where a later attempt succeeded. */
  error: string | null;
  /** The id of the job or the published message that made it. */
  cause: string | null;
  /** The size of the batch that made it, where `cause` is only one of that batch's jobs. */
  among: number | null;
  correlation: string | null;
  message: MessagePlace | null;
  /** The operator who acted. */
  actor: string | null;
  /** Set while the job is stored, so that it has a payload to show. */
  isStored?: true;
}

/** What a search can match. */
export type SearchField = 'group' | 'correlation' | 'id';

/** Asks for the newest entries that match `text` exactly. */
export interface EntryRequest {
  text: string;
  /** The first of these that has a match is used. */
  by: SearchField[];
  /** An entry's `at`. Only older ones come, and none that is still to end. */
  before?: string;
  failuresOnly?: boolean;
  limit: number;
}

/** One service's part of a timeline. */
export interface EntryPage {
  /** Null if nothing matches. */
  by: SearchField | null;
  /** Oldest first. */
  entries: Entry[];
  /** The `before` that gives the next page, if there may be one. */
  older: string | null;
  /** Whether more jobs are still to end than the page has. */
  hasMoreStored: boolean;
  /** The times of the key's first and last entry, on whichever page. */
  span: [first: string, last: string] | null;
  /** History is whole from this time on. Null if it is off. */
  since: string | null;
  /** For each topic that it consumes, the next offset that it will read of each partition. */
  reads: Record<string, Record<number, number>>;
}

/** Asks for the entries of some jobs, and for those of the jobs that others have caused. */
export interface LinkRequest {
  ids?: string[];
  causes?: string[];
  /** Leaves this group's entries out. */
  except?: string;
  /** Its waiting jobs are found in a backlog of any size. */
  near?: string;
}

/** Asks what has failed for some keys. */
export interface FailureCountRequest {
  groups: string[];
  span?: [first: string, last: string];
}

/** A key's entries of one outcome that had an error. */
export interface FailureCount {
  group: string;
  outcome: Outcome;
  /** Of a key's newest 10,000 failures. */
  count: number;
  /** How many of them lie within the request's `span`. */
  during: number;
  /** That of the newest. */
  error: string;
}

/** A message as Kafka holds it now, or why it does not. */
export type MessageValue =
  | { gone: string }
  | {
      /** JSON, whatever the topic's format, or the bytes if they cannot be decoded. Null is a tombstone. */
      value: string | null;
      encoding: 'utf8' | 'base64';
    };
