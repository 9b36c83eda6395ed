import type { Action, ActionResult } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { post } from '../data/api.js';
import { refresh } from '../data/live.js';
import { Dialog } from '../parts/dialog.js';
import { plural } from '../parts/format.js';
import { Alert } from '../parts/parts.js';
import { ACTIONS, type Target } from './actions.js';

interface Props {
  action: Action;
  target: Target;
  onDone: (notice: string) => void;
  onClose: () => void;
}

export function ConfirmDialog({ action, target, onDone, onClose }: Props): JSX.Element {
  const { service, selection, state, type, error, jobs, group } = target;
  const { verb, past, effect } = ACTIONS[action];
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();

  const act = async (): Promise<void> => {
    setBusy(true);
    try {
      const result = await post<ActionResult>(`${service}/actions/${action}`, selection);
      const outcome = `${past} ${plural(result.changed, 'job')}.`;
      if (result.refused > 0) {
        setProblem(`${outcome} ${plural(result.refused, 'message')} stayed dead: ${result.reason}`);
      } else onDone(result.changed > 0 ? outcome : 'Nothing changed: the job had moved on.');
    } catch (failure) {
      setProblem((failure as Error).message);
    }
    setBusy(false);
    refresh();
  };

  return (
    <Dialog title={`${verb} ${plural(jobs, 'job')}?`} onClose={onClose}>
      <p>
        {group === undefined ? `Every ${state}` : `The ${state}`} <code>{type}</code> job of{' '}
        <strong>{service}</strong>
        {group !== undefined && (
          <>
            {' '}
            in group <code>{group}</code>
          </>
        )}
        , with this error:
      </p>
      <pre>{error}</pre>
      <p class="muted">{effect} The service logs who did it.</p>
      {problem && <Alert>{problem}</Alert>}
      <footer>
        <button onClick={onClose}>{problem ? 'Close' : 'Cancel'}</button>
        <button class="primary" disabled={busy} onClick={() => void act()}>
          {busy ? 'Working…' : verb}
        </button>
      </footer>
    </Dialog>
  );
}
