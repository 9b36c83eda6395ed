import type { JSX } from 'preact';
import { useContext } from 'preact/hooks';
import { groupLink } from '../data/route.js';
import { readLongJobs } from '../data/routes.js';
import { useAnswers } from '../data/system.js';
import { DialogsContext } from '../jobs/actions.js';
import { Age, Badge, Card } from '../parts/parts.js';
import { ProgressNote } from '../parts/progress.js';
import { Visible } from '../parts/visible.js';
import { WaitNote } from '../parts/waits.js';

/** One fewer than a service sends. */
const SHOWN = 20;

/** The jobs that have taken a checkpoint. Without one, it takes no room. */
export function LongJobs(): JSX.Element | null {
  const dialogs = useContext(DialogsContext);
  const answers = useAnswers(readLongJobs);
  const rows = answers.flatMap(({ service, known }) =>
    (known?.value ?? []).slice(0, SHOWN).map((job) => ({ service: service.name, known, job })),
  );
  if (rows.length === 0) return null;
  const hasMore = answers.some(({ known }) => known && known.value.length > SHOWN);
  return (
    <Card title="Long jobs" note={hasMore && `The oldest ${SHOWN} of each service`}>
      <ul class="long-jobs">
        {rows.map(({ service, known, job }) => (
          <li key={job.id}>
            <div>
              {service} <span class="mono">{job.type}</span>{' '}
              <a class="mono" href={groupLink(job.group)}>
                <Visible text={job.group} />
              </a>{' '}
              {job.state !== 'waiting' && <Badge state={job.state} />} <Age of={known} />
              <ProgressNote progress={job.progress} />
              <WaitNote wait={job.wait} />
            </div>
            <button onClick={() => dialogs?.show(service, job)}>Details</button>
          </li>
        ))}
      </ul>
    </Card>
  );
}
