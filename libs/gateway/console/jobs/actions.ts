import type { Action, JobState, JobSummary } from '@app/platform/ops/api';
import { createContext } from 'preact';

/** What an action is about to change. */
export interface Target {
  service: string;
  state: JobState;
  type: string;
  error: string;
  /** One job, or the set of those whose errors are alike, as the filter has narrowed it. */
  jobs: { id: string; group: string } | { filter: string };
}

export const ACTIONS: Record<Action, { verb: string; effect: string }> = {
  retry: {
    verb: 'Retry',
    effect:
      'A retried job runs now, with all its attempts ahead of it. An invalid message is checked again.',
  },
  skip: {
    verb: 'Skip',
    effect: 'A skipped job becomes a dead letter, and the jobs behind it run without it.',
  },
  replay: {
    verb: 'Replay',
    effect: 'A replayed job joins the tail of its group, after jobs that are newer.',
  },
  discard: {
    verb: 'Discard',
    effect: 'A discarded job is deleted for good, with its payload. It can never be replayed.',
  },
};

export const PAUSE_ACTIONS = {
  pause: {
    verb: 'Pause',
    effect:
      'Running calls finish, and no other starts until you resume the type, also after a restart. Its jobs use no attempts, and those behind them in their groups wait too.',
  },
  resume: { verb: 'Resume', effect: 'The jobs that have waited run now, in their order.' },
};

export interface PauseRequest {
  action: keyof typeof PAUSE_ACTIONS;
  service: string;
  type: string;
}

export function actionsFor(state: JobState): Action[] {
  if (state === 'dead') return ['replay', 'discard'];
  return state === 'blocked' || state === 'retrying' ? ['retry', 'skip'] : [];
}

export function targetOf(service: string, job: JobSummary): Target {
  const { id, state, type, error, group } = job;
  return { service, state, type, error: error ?? '', jobs: { id, group } };
}

export interface Dialogs {
  show(service: string, job: JobSummary): void;
  confirm(action: Action, target: Target): void;
  confirmPause(request: PauseRequest): void;
  notify(text: string): void;
  closeAll(): void;
}

export const DialogsContext = createContext<Dialogs | undefined>(undefined);
