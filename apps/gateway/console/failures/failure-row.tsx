import type { FailureSet, JobFilter, JobSummary } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { post } from '../data/api.js';
import { useLive } from '../data/live.js';
import { ActionButtons } from '../jobs/action-buttons.js';
import { JobTable } from '../jobs/job-table.js';
import { count, plural, relative } from '../parts/format.js';
import { Alert, Loading } from '../parts/parts.js';

const JOBS_SHOWN = 20;

interface Props {
  service: string;
  set: FailureSet;
}

/** The jobs that share an error. It opens to list them. */
export function FailureRow({ service, set }: Props): JSX.Element {
  const [open, setOpen] = useState(false);
  const { state, type, error, jobs, since } = set;
  return (
    <article class="failure" aria-label={error}>
      <div class="line">
        <button class="toggle" aria-expanded={open} onClick={() => setOpen(!open)}>
          <span class={`badge ${state}`}>{plural(jobs, 'job')}</span>
          <span>
            <span class="error">{error}</span>
            <span class="muted">
              {service} · {type} · oldest from {relative(since)}
            </span>
          </span>
        </button>
        <ActionButtons target={{ service, ...set, selection: { state, type, error } }} />
      </div>
      {open && <Members service={service} set={set} />}
    </article>
  );
}

function Members({ service, set: { state, type, error, jobs } }: Props): JSX.Element {
  const filter: JobFilter = { state, type, error, limit: JOBS_SHOWN };
  const members = useLive(() => post<JobSummary[]>(`${service}/search`, filter));
  if (members.error) return <Alert>{members.error.message}</Alert>;
  if (!members.data) return <Loading />;
  return (
    <div class="members">
      <JobTable service={service} jobs={members.data} describeBy="group" />
      {jobs > JOBS_SHOWN && <p class="muted">and {count(jobs - JOBS_SHOWN)} more</p>}
    </div>
  );
}
