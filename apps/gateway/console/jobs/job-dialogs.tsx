import type { Action, JobSummary } from '@app/platform/ops/api';
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { DialogsContext, type Dialogs, type Target } from './actions.js';
import { ConfirmDialog } from './confirm-dialog.js';
import { JobDialog } from './job-dialog.js';

const NOTICE_MS = 8000;

/** Holds the dialogs above the views, so that one stays open when its job's row goes away. */
export function JobDialogs({ children }: { children: ComponentChildren }): JSX.Element {
  const [shown, setShown] = useState<{ service: string; job: JobSummary }>();
  const [asked, setAsked] = useState<{ action: Action; target: Target }>();
  const [notice, setNotice] = useState<{ text: string }>();
  const dialogs = useMemo<Dialogs>(
    () => ({
      show: (service, job) => setShown({ service, job }),
      confirm: (action, target) => setAsked({ action, target }),
    }),
    [],
  );
  useEffect(() => {
    const timer = setTimeout(() => setNotice(undefined), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);
  const done = (text: string): void => {
    setAsked(undefined);
    setShown(undefined);
    setNotice({ text });
  };
  return (
    <DialogsContext.Provider value={dialogs}>
      {children}
      {shown && <JobDialog {...shown} onClose={() => setShown(undefined)} />}
      {asked && <ConfirmDialog {...asked} onDone={done} onClose={() => setAsked(undefined)} />}
      <div role="status">{notice && <p class="notice">{notice.text}</p>}</div>
    </DialogsContext.Provider>
  );
}
