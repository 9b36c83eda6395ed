import type { Action, ActionResult } from '@app/platform/ops/api';
import type { ApiError } from '../model/reading.js';
import { count, plainCause, plural } from '../parts/format.js';
import type { Listed } from './selections.js';

const PAST: Record<Action, string> = {
  retry: 'Retried',
  skip: 'Skipped',
  replay: 'Replayed',
  discard: 'Discarded',
};

export interface Progress extends ActionResult {
  /** The jobs that the service has given its answer on. */
  answered: number;
  /** Why a request failed. None was sent after it. */
  error?: ApiError;
}

interface Work {
  selections: Listed[];
  send: (selection: Listed) => Promise<ActionResult>;
  /** Called before each request. It answers false to send no more. */
  goOn: (progress: Progress) => boolean;
}

/** Acts on the listed jobs and on no others, in their order. It never throws. */
export async function carryOut({ selections, send, goOn }: Work): Promise<Progress> {
  let progress: Progress = { answered: 0, changed: 0, refused: 0 };
  for (const selection of selections) {
    if (!goOn(progress)) break;
    const { answered, changed, refused, reason } = progress;
    try {
      const result = await send(selection);
      progress = {
        answered:
          answered + (result.timedOut ? result.changed + result.refused : selection.ids.length),
        changed: changed + result.changed,
        refused: refused + result.refused,
        reason: reason ?? result.reason,
        timedOut: result.timedOut,
      };
      // To go on past jobs that were left undone would replay their groups out of order.
      if (result.timedOut || result.stopped) return { ...progress, stopped: result.stopped };
    } catch (error) {
      return { ...progress, error: error as ApiError };
    }
  }
  return progress;
}

/** What became of `asked` jobs, claiming no more than is known. `clean` if it needs no attention. */
export function describeOutcome(
  action: Action,
  asked: number,
  progress: Progress,
): { text: string; clean: boolean } {
  const { answered, changed, refused, reason, timedOut, stopped, error } = progress;
  const movedOn = stopped ? 0 : answered - changed - refused;
  const troubles = [
    refused > 0 && `${plural(refused, 'message')} stayed dead: ${reason}.`,
    timedOut &&
      `The action timed out, and will not run later on ${plural(asked - answered, 'job')}.`,
    error && `The request failed: ${plainCause(error.message)}.`,
    error &&
      !isRefusal(error) &&
      'It may have been carried out, so look at the jobs before you try again.',
    !error &&
      !timedOut &&
      answered < asked &&
      `It stopped before the last ${count(asked - answered)}.`,
  ].filter(Boolean);
  const sentences = [
    (changed > 0 || !error) && `${PAST[action]} ${plural(changed, 'job')}.`,
    movedOn > 0 && `${plural(movedOn, 'job')} had moved on in the meantime.`,
    ...troubles,
  ];
  return { text: sentences.filter(Boolean).join(' '), clean: troubles.length === 0 };
}

function isRefusal({ status }: ApiError): boolean {
  return typeof status === 'number' && status < 500;
}
