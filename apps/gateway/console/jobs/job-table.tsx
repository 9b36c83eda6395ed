import type { JobSummary } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { useContext } from 'preact/hooks';
import { groupLink } from '../data/route.js';
import { relative } from '../parts/format.js';
import { Badge } from '../parts/parts.js';
import { ActionButtons } from './action-buttons.js';
import { DialogsContext, targetOf } from './actions.js';

interface Props {
  service: string;
  jobs: JobSummary[];
  /** Whichever the jobs do not have in common. */
  describeBy: 'group' | 'type';
}

export function JobTable({ service, jobs, describeBy }: Props): JSX.Element {
  const dialogs = useContext(DialogsContext);
  return (
    <div class="scroll">
      <table class="jobs">
        <thead>
          <tr>
            <th>{describeBy}</th>
            <th>State</th>
            <th>Attempts</th>
            <th>Since</th>
            <th>Next run</th>
            <th aria-label="Actions" />
          </tr>
        </thead>
        <tbody>
          {jobs.map((job) => (
            <tr key={job.id}>
              <td class="mono">
                {describeBy === 'group' ? <a href={groupLink(job.group)}>{job.group}</a> : job.type}
                {describeBy === 'type' && job.error && <span class="error muted">{job.error}</span>}
              </td>
              <td>
                <Badge state={job.state} />
              </td>
              <td>{job.attempts}</td>
              <td>{job.since ? relative(job.since) : '–'}</td>
              <td>{job.runAt ? relative(job.runAt) : '–'}</td>
              <td class="buttons">
                <ActionButtons target={targetOf(service, job)} />
                <button onClick={() => dialogs?.show(service, job)}>Details</button>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
