import type { GroupReport, JobSummary } from '@app/platform/ops/api';
import { Fragment, type JSX } from 'preact';
import type { Holdings } from '../data/routes.js';
import type { Known } from '../model/known.js';
import { plural } from '../parts/format.js';
import { JobTable } from './job-table.js';
import { Process } from './process.js';

/** What one service still holds for a key. */
export function Work({
  service,
  report,
}: {
  service: string;
  report: Known<Holdings>;
}): JSX.Element {
  if (isEmpty(report.value)) {
    return <p class="muted">No job {report.old ? 'had' : 'has'} this key here.</p>;
  }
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
      {listsOf(report.value).map(({ title, note, jobs }) => (
        <Fragment key={title}>
          <h3>
            {title} <span class="muted">{note}</span>
          </h3>
          <JobTable service={service} jobs={jobs} describeBy="type" withErrors />
        </Fragment>
      ))}
    </>
  );
}

function listsOf(report: GroupReport): { title: string; note: string; jobs: JobSummary[] }[] {
  return [
    ...report.queues.map(({ queue, length, capped, jobs }) => {
      const shown = length > jobs.length ? `, the first ${jobs.length} shown` : '';
      const size = `${capped ? 'more than ' : ''}${plural(length, 'job')}`;
      return { title: `Queue ${queue}`, note: size + shown, jobs };
    }),
    { title: 'Delayed', note: 'the next ones due', jobs: report.delayed },
    { title: 'Dead letters', note: 'the latest', jobs: report.dead },
  ].filter(({ jobs }) => jobs.length > 0);
}

export function isEmpty(report: Holdings): boolean {
  return listsOf(report).length + report.processes.length === 0;
}
