import type { AlikeSet, SetRequest } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { useRemembered } from '../data/entries.js';
import { readSetJobs } from '../data/routes.js';
import { ActionButtons } from '../jobs/action-buttons.js';
import { PagedJobs } from '../jobs/paged-jobs.js';
import type { Known } from '../model/known.js';
import { count, relative, size } from '../parts/format.js';
import { Age } from '../parts/parts.js';
import { Visible } from '../parts/visible.js';

const JOBS_PER_PAGE = 20;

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
  const [open, setOpen] = useRemembered(`open ${service} ${set.key}`, false);
  const { state, type, error, errors, jobs, capped, since, latest } = set;
  const [newest, first] = [relative(latest), relative(since)];
  const oldest = capped ? '' : `, oldest ${first}`;
  const times = newest === first && !capped ? newest : `newest ${newest}${oldest}`;
  return (
    <article class="failure" aria-label={error}>
      <div class="line">
        <button class="toggle" aria-expanded={open} onClick={() => setOpen(!open)}>
          <span class={`badge ${state}`}>{size(jobs, capped)}</span>
          <span>
            <span class="error">
              <Visible text={error} />
            </span>
            <span class="muted">
              {service} · {type} · {times}
              {errors > 1 && ` · ${count(errors)}${capped ? '+' : ''} errors alike`}
            </span>{' '}
            <Age of={known} />
          </span>
        </button>
        <ActionButtons target={{ service, state, type, error, jobs: { filter } }} />
      </div>
      {open && <Members {...props} />}
    </article>
  );
}

function Members({ service, set, filter }: Props): JSX.Element {
  const { state, type, error, errors, jobs, capped, key } = set;
  const request: SetRequest = { state, type, like: error, filter, limit: JOBS_PER_PAGE };
  return (
    <div class="members">
      <PagedJobs
        service={service}
        name={key}
        total={{ length: jobs, capped }}
        perPage={JOBS_PER_PAGE}
        read={(offset) => readSetJobs(service, { ...request, offset })}
        describeBy="group"
        withErrors={errors > 1}
      />
    </div>
  );
}
