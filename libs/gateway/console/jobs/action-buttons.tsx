import type { JSX } from 'preact';
import { useContext } from 'preact/hooks';
import { ACTIONS, actionsFor, DialogsContext, type Target } from './actions.js';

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
