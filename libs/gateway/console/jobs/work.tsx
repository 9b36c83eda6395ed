import type { GroupList, GroupReport, JobSummary, ListSize } from '@app/platform/ops/api';
import { Fragment, type JSX } from 'preact';
import { readGroupJobs, type Holdings } from '../data/routes.js';
import type { Known } from '../model/known.js';
import { size } from '../parts/format.js';
import { PagedJobs } from './paged-jobs.js';
import { Process } from './process.js';

/** As many as a service sends. */
const JOBS_PER_PAGE = 10;

interface List {
  title: string;
  note?: string;
  /** The first page. */
  jobs: JobSummary[];
  total: ListSize;
  list: GroupList;
}

/** What one service still holds for a key. */
export function Work({
  service,
  report,
}: {
  service: string;
  report: Known<Holdings>;
}): JSX.Element {
  return (
    <>
      {report.value.processes.map((process) => (
        <Process
          key={process.name}
          report={process}
          jobs={
            report.value.queues.find(({ queue }) => queue === `process:${process.name}`)?.jobs ?? []
          }
        />
      ))}
      {listsOf(report.value).map(({ title, note, jobs, total, list }) => (
        <Fragment key={title}>
          <h3>
            {title}{' '}
            <span class="muted">
              {size(total.length, total.capped)}
              {total.length > 1 && note}
            </span>
          </h3>
          <PagedJobs
            service={service}
            name={title}
            total={total}
            perPage={JOBS_PER_PAGE}
            first={jobs}
            read={(offset) =>
              readGroupJobs(service, { key: jobs[0]?.group ?? '', ...list, offset })
            }
            describeBy="type"
            withErrors
          />
        </Fragment>
      ))}
    </>
  );
}

function listsOf({ queues, delayed, dead, totals }: GroupReport): List[] {
  const lists: List[] = [
    ...queues.map(({ queue, jobs, ...total }) => ({
      title: `Queue ${queue}`,
      jobs,
      total,
      list: { queue },
    })),
    {
      title: 'Delayed',
      note: ', the soonest first',
      jobs: delayed,
      total: totals.delayed,
      list: { state: 'delayed' },
    },
    {
      title: 'Dead letters',
      note: ', the newest first',
      jobs: dead,
      total: totals.dead,
      list: { state: 'dead' },
    },
  ];
  return lists.filter(({ jobs }) => jobs.length > 0);
}
