import type { JSX } from 'preact';
import { useContext } from 'preact/hooks';
import {
  ACTIONS,
  actionsFor,
  DialogsContext,
  PAUSE_ACTIONS,
  type PauseRequest,
  type Target,
} from './actions.js';

export function ActionButtons({ target }: { target: Target }): JSX.Element {
  const dialogs = useContext(DialogsContext);
  return (
    <>
      {actionsFor(target.state).map((action) => (
        <button key={action} onClick={() => dialogs?.confirm(action, target)}>
          {ACTIONS[action].verb}
          {'filter' in target.jobs && ' all'}
        </button>
      ))}
    </>
  );
}

export function PauseButton(request: PauseRequest): JSX.Element {
  const dialogs = useContext(DialogsContext);
  const { action, service, type } = request;
  const { verb } = PAUSE_ACTIONS[action];
  return (
    <button
      aria-label={`${verb} ${type} of ${service}`}
      onClick={() => dialogs?.confirmPause({ action, service, type })}
    >
      {verb}
    </button>
  );
}
