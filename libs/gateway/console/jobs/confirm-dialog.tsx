import type { Action, ActionResult, FailedState, Selection } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import { call } from '../data/api.js';
import { refresh } from '../data/live.js';
import { readSetIds } from '../data/routes.js';
import { useService } from '../data/system.js';
import { Dialog } from '../parts/dialog.js';
import { count, plainCause, plural } from '../parts/format.js';
import { Alert } from '../parts/parts.js';
import { Outages } from '../parts/troubles.js';
import { Visible } from '../parts/visible.js';
import { ACTIONS, DialogsContext, type Target } from './actions.js';
import { carryOut, describeOutcome } from './carry-out.js';

const MOST_JOBS = 50_000;
/** Well within the request's own timeout, so that nothing starts after the page has given up. */
const DEADLINE_MS = 8000;

interface Props {
  action: Action;
  target: Target;
  onClose: () => void;
}

/** Fixes the list of jobs as it opens, so that the action takes those that it counts and no more. */
export function ConfirmDialog({ action, target, onClose }: Props): JSX.Element {
  const { service, state, type, error, jobs } = target;
  const { verb, effect } = ACTIONS[action];
  const isFinal = action === 'discard';
  const dialogs = useContext(DialogsContext);
  const { clockAheadMs } = useService(service);
  const [listed, setListed] = useState('id' in jobs ? [jobs.id] : undefined);
  const [answered, setAnswered] = useState<number>();
  const [problem, setProblem] = useState<string>();
  const open = useRef(true);
  const ids = listed?.slice(0, MOST_JOBS);

  useEffect(() => {
    if ('filter' in jobs) {
      const set = { state: state as FailedState, type, like: error, filter: jobs.filter };
      readSetIds(service, { ...set, limit: MOST_JOBS + 1 }).then(setListed, ({ message }: Error) =>
        setProblem(`The jobs could not be listed: ${plainCause(message)}. Nothing was changed.`),
      );
    }
    return () => void (open.current = false);
  }, []);

  const send = (body: Selection): Promise<ActionResult> => {
    const deadline =
      clockAheadMs === undefined ? undefined : Date.now() + clockAheadMs + DEADLINE_MS;
    const query = deadline === undefined ? undefined : { deadline: String(deadline) };
    return call(`${service}/actions/${action}`, { body, query, purpose: 'action' });
  };
  const act = async (chosen: string[]): Promise<void> => {
    const progress = await carryOut({
      ids: chosen,
      like: error,
      send,
      goOn: (soFar) => (setAnswered(soFar.answered), open.current),
    });
    const { text, clean } = describeOutcome(action, chosen.length, progress);
    refresh();
    if (open.current && !clean) return setProblem(text);
    dialogs?.notify(text);
    if (open.current) dialogs?.closeAll();
  };

  const sent = answered !== undefined;
  return (
    <Dialog title={`${verb} ${ids ? plural(ids.length, 'job') : 'these jobs'}?`} onClose={onClose}>
      <Outages of={service} />
      <p>
        The {state} <code>{type}</code> {ids?.length === 1 ? 'job' : 'jobs'} of{' '}
        <strong>{service}</strong>
        {'group' in jobs && (
          <>
            {' '}
            in group{' '}
            <code>
              <Visible text={jobs.group} />
            </code>
          </>
        )}
        , with this error
        {'errors' in jobs && jobs.errors > 1 && ', or one that differs only in its ids and numbers'}
        :
      </p>
      <pre>
        <Visible text={error} />
      </pre>
      {isFinal && <p class="final">{effect}</p>}
      <p class="muted">
        {!isFinal && `${effect} `}
        {'filter' in jobs && 'A job that fails from now on is not included. '}
        {ids?.length !== listed?.length && `These are the oldest ${count(MOST_JOBS)} of the set. `}
        The service logs who did it.
      </p>
      {problem && <Alert>{problem}</Alert>}
      {sent && !problem && (
        <p class="caveat" role="status">
          {answered > 0 && `${count(answered)} done. `}A request has been sent, and closing this
          does not take it back. The outcome will show on the page.
        </p>
      )}
      <footer>
        <button onClick={onClose}>{sent || problem ? 'Close' : 'Cancel'}</button>
        {!problem && (
          <button
            class={isFinal ? 'primary final' : 'primary'}
            disabled={sent || !ids?.length}
            onClick={() => void act(ids ?? [])}
          >
            {sent ? 'Working…' : verb}
          </button>
        )}
      </footer>
    </Dialog>
  );
}
