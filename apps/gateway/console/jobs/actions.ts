import type { Action, JobState, JobSummary, Selection } from '@app/platform/ops/api';
import { createContext } from 'preact';

/** What an action is about to change. */
export interface Target {
  service: string;
  selection: Selection;
  state: JobState;
  type: string;
  error: string | null;
  jobs: number;
  group?: string;
}

export const ACTIONS: Record<Action, { verb: string; past: string; effect: string }> = {
  retry: {
    verb: 'Retry',
    past: 'Retried',
    effect: 'A retried job runs now, with all its attempts ahead of it.',
  },
  skip: {
    verb: 'Skip',
    past: 'Skipped',
    effect: 'A skipped job becomes a dead letter, and the jobs behind it run without it.',
  },
  replay: {
    verb: 'Replay',
    past: 'Replayed',
    effect: 'A replayed job joins the tail of its group, after jobs that are newer.',
  },
};

export function actionsFor(state: JobState): Action[] {
  if (state === 'dead') return ['replay'];
  return state === 'blocked' || state === 'retrying' ? ['retry', 'skip'] : [];
}

export function targetOf(service: string, job: JobSummary): Target {
  const { id, state, type, error, group } = job;
  return { service, selection: { id }, state, type, error, group, jobs: 1 };
}

export interface Dialogs {
  show(service: string, job: JobSummary): void;
  confirm(action: Action, target: Target): void;
}

export const DialogsContext = createContext<Dialogs | undefined>(undefined);
