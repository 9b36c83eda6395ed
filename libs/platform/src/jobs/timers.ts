import { hash } from 'node:crypto';
import { execution } from '../execution/execution.js';
import type { Job, NewJob } from './job.js';

// A timer is a delayed job with a key. Cancelling it deletes its row, in whichever table that is.
// One that its owner has already read is then missed when it is loaded, just before its run, and
// one that is already running cannot commit, like any job that has lost its row.

const NONE: readonly string[] = [];

/** A job that is due after `delayMs`, or else at `atMs` since 1970. */
export interface TimedJob extends NewJob {
  delayMs?: number;
  atMs?: number;
}

/** Sets a job for a time, or with no `job` cancels a timer. */
export interface TimerChange {
  /** All that the type has had, today's first. */
  names: string[];
  /** From `storedKey`. A job that has none replaces nothing. */
  key?: string;
  job?: TimedJob;
  /** Leaves things as they are if the key has a timer. */
  keep?: boolean;
  /** The timers whose handler makes the change. They have fired, so it passes them by. */
  running: readonly string[];
}

/** Of a fixed length and free of NUL, so that an index can hold any key. */
export function storedKey(key: string): string {
  return hash('sha256', JSON.stringify(key), 'base64url').slice(0, 22);
}

/** The `firing` of a call. */
export function firingAmong(jobs: Job[]): readonly string[] {
  return jobs.some((job) => job.timer) ? jobs.map((job) => job.id) : NONE;
}

export function runningTimers(): readonly string[] {
  return execution.getStore()?.call?.firing ?? NONE;
}
