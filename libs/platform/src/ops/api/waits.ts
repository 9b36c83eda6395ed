/** A job type that an operator holds. */
export interface Pause {
  type: string;
  /** In ISO 8601. */
  since: string;
  /** Who paused it. */
  caller: string;
}

/** What a pause or a resume has done. */
export interface PauseResult {
  /** Its full name in this release. */
  type: string;
  /** False if it was so already. */
  changed: boolean;
  /** The pause that holds it now, if one does. */
  pause?: Pause;
  /** Instances that did not answer. Each follows as soon as it can. */
  unconfirmed: string[];
}

/** What holds work up, other than its turn or a failure. */
export interface Wait {
  /** Ends the sentence "It waits for". */
  for:
    | 'a pause'
    | 'a lease'
    | 'a connection'
    | 'a limit'
    | 'a slot'
    | 'a blocked event loop'
    | 'a silent instance';
  detail: string;
  /** For a pause, in ISO 8601. */
  since?: string;
}
