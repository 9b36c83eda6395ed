/** Asks a service to delete what the library stores for a group. */
export interface ErasureRequest {
  /** The group, such as a message's key. It is erased in every queue. */
  group: string;
  /** The ids of `candidates` to delete as well. */
  also?: string[];
  /** Counts what would be deleted, and deletes nothing. */
  dryRun?: boolean;
}

/** What a service stores for a group, by kind. */
export interface ErasureCounts {
  /** Waiting, running, retrying and blocked ones in all queues, and such ones that `also` names. */
  jobs: number;
  /** Delayed jobs, with or without a key, and messages that came before their process. */
  timers: number;
  /** Dead letters of the group, and the candidates that `also` names. */
  deadLetters: number;
  /** Messages in the outbox that have the group as their key. */
  unsentMessages: number;
  /** Processes whose id is the group. */
  processes: number;
  /** Entries in history, of the group and of the candidates that `also` names. */
  history: number;
}

/**
 * Refused messages, whose true group is unknown. They hold another one or are its dead letters,
 * and either hold the erased group's key or are batches that could not be unpacked.
 */
export interface Candidates {
  /** How many there are. */
  total: number;
  /** The oldest 100. */
  listed: { id: string; type: string; group: string }[];
}

/** The answer to an `ErasureRequest`. The counts are of what was deleted, or in a dry run would be. */
export interface Erasure extends ErasureCounts {
  /** Refused messages of other groups that may be about this one. Only `also` deletes them. */
  candidates: Candidates;
  /** New work for the group kept coming, and some of it is stored. */
  stillArriving?: true;
}
