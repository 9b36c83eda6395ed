import type { Action, ActionResult, FailedState, Listing, Selection } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import { call } from '../data/api.js';
import { refresh } from '../data/live.js';
import { readListing } from '../data/routes.js';
import { useService } from '../data/system.js';
import { Dialog } from '../parts/dialog.js';
import { count, plainCause, plural } from '../parts/format.js';
import { Alert } from '../parts/parts.js';
import { Outages } from '../parts/troubles.js';
import { Visible } from '../parts/visible.js';
import { ACTIONS, DialogsContext, type Target } from './actions.js';
import { carryOut, describeOutcome } from './carry-out.js';
import { ErrorList } from './error-list.js';
import { selectionsOf } from './selections.js';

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
  const { clockAheadMs, keepsLatest } = useService(service);
  const [listing, setListing] = useState<Listing | undefined>(
    'id' in jobs ? { errors: [error], jobs: [{ ...jobs, error: 0 }], more: false } : undefined,
  );
  const [answered, setAnswered] = useState<number>();
  const [problem, setProblem] = useState<string>();
  const open = useRef(true);
  const length = listing?.jobs.length;
  const replaceable = keepsLatest.includes(type) && state !== 'dead';

  useEffect(() => {
    if ('filter' in jobs) {
      const set = { state: state as FailedState, type, like: error, filter: jobs.filter };
      readListing(service, { ...set, limit: MOST_JOBS }).then(setListing, ({ message }: Error) =>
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
  const act = async (chosen: Listing): Promise<void> => {
    const progress = await carryOut({
      selections: selectionsOf(action, chosen, replaceable ? type : undefined),
      send,
      goOn: (soFar) => (setAnswered(soFar.answered), open.current),
    });
    const { text, clean } = describeOutcome(action, chosen.jobs.length, progress);
    refresh();
    if (open.current && !clean) return setProblem(text);
    dialogs?.notify(text);
    if (open.current) dialogs?.closeAll();
  };

  const errors = listing?.errors.length ?? 1;
  const sent = answered !== undefined;
  return (
    <Dialog
      title={`${verb} ${length === undefined ? 'these jobs' : plural(length, 'job')}?`}
      onClose={onClose}
    >
      <Outages of={service} />
      <p>
        The {state} <code>{type}</code> {length === 1 ? 'job' : 'jobs'} of{' '}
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
        {'filter' in jobs && jobs.filter && ` matching “${jobs.filter}”`}, with{' '}
        {errors > 1 ? `these ${count(errors)} errors` : 'this error'}:
      </p>
      <ErrorList
        listing={listing?.jobs.length ? listing : { errors: [error], jobs: [], more: false }}
      />
      {isFinal && <p class="final">{effect}</p>}
      <p class="muted">
        {!isFinal && `${effect} `}
        {'filter' in jobs && 'A job that fails from now on is not included. '}
        {replaceable && 'If a newer job replaces one and fails alike, it is taken instead. '}
        {listing?.more &&
          'The set is too large to list at once, so these are only its oldest jobs. '}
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
        <button autofocus onClick={onClose}>
          {sent || problem ? 'Close' : 'Cancel'}
        </button>
        {!problem && (
          <button
            class={isFinal ? 'primary final' : 'primary'}
            disabled={sent || !length}
            onClick={() => listing && void act(listing)}
          >
            {sent ? 'Working…' : verb}
          </button>
        )}
      </footer>
    </Dialog>
  );
}
