import type { JobSummary } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { useContext } from 'preact/hooks';
import { groupLink } from '../data/route.js';
import { relative } from '../parts/format.js';
import { Badge } from '../parts/parts.js';
import { ProgressNote } from '../parts/progress.js';
import { Visible } from '../parts/visible.js';
import { WaitNote } from '../parts/waits.js';
import { ActionButtons } from './action-buttons.js';
import { DialogsContext, targetOf } from './actions.js';

interface Props {
  service: string;
  jobs: JobSummary[];
  /** Whichever the jobs do not have in common. */
  describeBy: 'group' | 'type';
  withErrors: boolean;
}

export function JobTable({ service, jobs, describeBy, withErrors }: Props): JSX.Element {
  const dialogs = useContext(DialogsContext);
  return (
    <table class="jobs">
      <thead>
        <tr>
          <th>{describeBy}</th>
          <th>State</th>
          <th>Attempts</th>
          <th>Since</th>
          <th>Next run</th>
          <th>
            <span class="unseen">Actions</span>
          </th>
        </tr>
      </thead>
      <tbody>
        {jobs.map((job) => (
          <tr key={job.id}>
            <td class="mono">
              {describeBy === 'group' ? (
                <a href={groupLink(job.group)}>
                  <Visible text={job.group} />
                </a>
              ) : (
                job.type
              )}
              <WaitNote wait={job.wait} />
              <ProgressNote progress={job.progress} />
              {withErrors && job.error && (
                <span class="error muted">
                  <Visible text={job.error} />
                </span>
              )}
            </td>
            <td>
              <Badge state={job.state} />
            </td>
            <td data-label="Attempts">{job.attempts}</td>
            <td data-label="Since">{job.since ? relative(job.since) : '–'}</td>
            <td data-label="Next run">{job.runAt ? relative(job.runAt) : '–'}</td>
            <td class="buttons">
              <ActionButtons target={targetOf(service, job)} />
              <button onClick={() => dialogs?.show(service, job)}>Details</button>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
