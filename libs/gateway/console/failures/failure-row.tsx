import type { AlikeSet, SetRequest } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { readSetJobs } from '../data/routes.js';
import { useAnswer } from '../data/system.js';
import { ActionButtons } from '../jobs/action-buttons.js';
import { JobTable } from '../jobs/job-table.js';
import type { Known } from '../model/known.js';
import { count, plural, relative } from '../parts/format.js';
import { Age, Pending, Unanswered } from '../parts/parts.js';
import { Visible } from '../parts/visible.js';

const JOBS_SHOWN = 20;

interface Props {
  service: string;
  set: AlikeSet;
  filter: string;
  /** The answer that it came in. */
  known: Known<unknown>;
}

/** The jobs whose errors are alike. It opens to list them. */
export function FailureRow(props: Props): JSX.Element {
  const { service, set, filter, known } = props;
  const [open, setOpen] = useState(false);
  const { state, type, error, errors, jobs, since, latest } = set;
  const [newest, first] = [relative(latest), relative(since)];
  const times = newest === first ? newest : `newest ${newest}, oldest ${first}`;
  return (
    <article class="failure" aria-label={error}>
      <div class="line">
        <button class="toggle" aria-expanded={open} onClick={() => setOpen(!open)}>
          <span class={`badge ${state}`}>{plural(jobs, 'job')}</span>
          <span>
            <span class="error">
              <Visible text={error} />
            </span>
            <span class="muted">
              {service} · {type} · {times}
              {errors > 1 && ` · ${count(errors)} errors alike`}
            </span>{' '}
            <Age of={known} />
          </span>
        </button>
        <ActionButtons target={{ service, state, type, error, jobs: { filter, errors } }} />
      </div>
      {open && <Members {...props} />}
    </article>
  );
}

function Members({
  service,
  set: { state, type, error, errors, jobs },
  filter,
  known: row,
}: Props): JSX.Element {
  const request: SetRequest = { state, type, like: error, filter, limit: JOBS_SHOWN };
  const answer = useAnswer(service, () => readSetJobs(service, request));
  const { known } = answer;
  return (
    <div class="members">
      <Unanswered answers={[answer]} />
      {!row.old && <Age of={known} />}
      {known ? (
        <JobTable service={service} jobs={known.value} describeBy="group" withErrors={errors > 1} />
      ) : (
        <Pending answer={answer} />
      )}
      {known && jobs > JOBS_SHOWN && <p class="muted">and {count(jobs - JOBS_SHOWN)} more</p>}
    </div>
  );
}
