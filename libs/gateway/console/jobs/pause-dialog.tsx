import type { PauseResult } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import { call } from '../data/api.js';
import { refresh } from '../data/live.js';
import { Dialog } from '../parts/dialog.js';
import { list, plainCause } from '../parts/format.js';
import { Alert } from '../parts/parts.js';
import { Outages } from '../parts/troubles.js';
import { DialogsContext, PAUSE_ACTIONS, type PauseRequest } from './actions.js';

export function PauseDialog(props: PauseRequest & { onClose: () => void }): JSX.Element {
  const { action, service, type, onClose } = props;
  const { verb, effect } = PAUSE_ACTIONS[action];
  const dialogs = useContext(DialogsContext);
  const [sent, setSent] = useState(false);
  const [problem, setProblem] = useState<string>();
  const open = useRef(true);
  useEffect(() => () => void (open.current = false), []);

  const act = async (): Promise<void> => {
    setSent(true);
    try {
      const request = { body: { type }, purpose: 'action' } as const;
      dialogs?.notify(describe(props, await call(`${service}/${action}`, request)));
      if (open.current) onClose();
    } catch (error) {
      const text = `${verb} failed: ${plainCause((error as Error).message)}. It is safe to repeat.`;
      if (open.current) setProblem(text);
      else dialogs?.notify(text);
      setSent(false);
    }
    refresh();
  };

  return (
    <Dialog title={`${verb} ${type}?`} onClose={onClose}>
      <Outages of={service} />
      <p>
        All <code>{type}</code> jobs of <strong>{service}</strong>, on every instance.
      </p>
      <p class="muted">{effect} The service logs who did it.</p>
      {problem && <Alert>{problem}</Alert>}
      <footer>
        <button onClick={onClose}>{sent || problem ? 'Close' : 'Cancel'}</button>
        <button class="primary" disabled={sent} onClick={() => void act()}>
          {sent ? 'Working…' : verb}
        </button>
      </footer>
    </Dialog>
  );
}

function describe({ action }: PauseRequest, { type, changed, unconfirmed }: PauseResult): string {
  const repeated = `${type} was ${action === 'pause' ? 'paused already' : 'not paused'}.`;
  const late = `No answer came from ${list(unconfirmed)}, which will follow when it can.`;
  const outcome = changed ? `${PAUSE_ACTIONS[action].verb}d ${type}.` : repeated;
  return unconfirmed.length > 0 ? `${outcome} ${late}` : outcome;
}
