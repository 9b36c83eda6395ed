import type { GroupReport, JobDetail, JobSummary } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { call } from '../data/api.js';
import { groupLink } from '../data/route.js';
import { useAnswer, useService } from '../data/system.js';
import type { ApiError } from '../model/reading.js';
import { Dialog } from '../parts/dialog.js';
import { Age, Pending, Unanswered } from '../parts/parts.js';
import { Outages } from '../parts/troubles.js';
import { ActionButtons } from './action-buttons.js';
import { targetOf } from './actions.js';
import { JobDetails } from './job-details.js';

interface Props {
  service: string;
  job: JobSummary;
  onClose: () => void;
}

export function JobDialog({ service, job: opened, onClose }: Props): JSX.Element {
  const { group, type } = opened;
  const replaceable = useService(service).keepsLatest.includes(type) && opened.state !== 'dead';
  const [followed, setFollowed] = useState(opened.id);

  const read = (id: string): Promise<JobDetail | null> =>
    call<JobDetail | null>(`${service}/job`, { query: { id, group } }).catch((error: ApiError) => {
      if (error.status === 404) return null;
      throw error;
    });
  const readSuccessor = async (tries = 3): Promise<JobDetail | null> => {
    const { queues } = await call<GroupReport>(`${service}/group`, { query: { key: group } });
    const next = queues.flatMap(({ jobs }) => jobs).find((job) => job.type === type);
    if (!next) return null;
    setFollowed(next.id);
    // That one too may have been replaced by now.
    return (await read(next.id)) ?? (tries > 1 ? readSuccessor(tries - 1) : null);
  };
  const answer = useAnswer(
    service,
    async () => (await read(followed)) ?? (replaceable ? readSuccessor() : null),
  );

  const job = answer.known?.value;
  return (
    <Dialog title={`${type} in ${service}`} onClose={onClose}>
      <Outages of={service} />
      <Unanswered answers={[answer]} />
      <Age of={answer.known} />
      {job && job.id !== opened.id && (
        <p class="caveat" role="status">
          This newer job has taken the place of <code>{opened.id}</code>, since its type keeps only
          a group's latest job.
        </p>
      )}
      {job && <JobDetails job={job} />}
      {job === null && (
        <p>
          This job is done or has been replaced, and so has no row.{' '}
          <a
            href={groupLink(group)}
            onClick={() => location.hash === groupLink(group) && onClose()}
          >
            See what its group holds now
          </a>
          .
        </p>
      )}
      {job === undefined && <Pending answer={answer} />}
      <footer>
        <button onClick={onClose}>Close</button>
        {job && <ActionButtons target={targetOf(service, job)} />}
      </footer>
    </Dialog>
  );
}
