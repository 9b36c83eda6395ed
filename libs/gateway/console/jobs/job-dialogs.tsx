import type { Action, JobSummary } from '@app/platform/ops/api';
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { useLayers } from '../data/entries.js';
import { DialogsContext, type Dialogs, type PauseRequest, type Target } from './actions.js';
import { ConfirmDialog } from './confirm-dialog.js';
import { JobDialog } from './job-dialog.js';
import { PauseDialog } from './pause-dialog.js';

const NOTICE_MS = 10_000;

type Layer =
  { service: string; job: JobSummary } | { action: Action; target: Target } | PauseRequest;

/** Holds the dialogs above the views, so that one stays open when its job's row goes away. */
export function JobDialogs({ children }: { children: ComponentChildren }): JSX.Element {
  const { layers, open, closeTo } = useLayers<Layer>();
  const [notice, setNotice] = useState<{ text: string }>();
  const dialogs: Dialogs = {
    show: (service, job) => open({ service, job }),
    confirm: (action, target) => open({ action, target }),
    confirmPause: open,
    notify: (text) => setNotice({ text }),
    closeAll: () => closeTo(0),
  };
  useEffect(() => {
    const timer = setTimeout(() => setNotice(undefined), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);
  return (
    <DialogsContext.Provider value={dialogs}>
      {children}
      {layers.map((layer, depth) => {
        if (!layer) return null;
        const [key, onClose] = [JSON.stringify(layer), () => closeTo(depth)];
        if ('type' in layer) return <PauseDialog key={key} {...layer} onClose={onClose} />;
        return 'job' in layer ? (
          <JobDialog key={key} {...layer} onClose={onClose} />
        ) : (
          <ConfirmDialog key={key} {...layer} onClose={onClose} />
        );
      })}
      <div role="status">{notice && <p class="notice">{notice.text}</p>}</div>
    </DialogsContext.Provider>
  );
}
