import type { GroupReport } from '@app/platform/ops/api';
import { Fragment, type JSX } from 'preact';
import { get } from '../data/api.js';
import { useEach } from '../data/live.js';
import { plural } from '../parts/format.js';
import { Card, Loading, Unanswered } from '../parts/parts.js';
import { JobTable } from './job-table.js';

/** One group's pending work, in every service. */
export function GroupView({ services, group }: { services: string[]; group: string }): JSX.Element {
  const results = useEach(services, (service) =>
    get<GroupReport>(`${service}/group`, { key: group }),
  );
  return (
    <>
      <h1>
        Group <span class="mono">{group}</span>
      </h1>
      <Unanswered results={results} />
      {results.map(({ service, data, error }) => (
        <Card
          key={service}
          title={service}
          note={
            data && `Origin ${data.origin}, ${data.owner ? `on ${data.owner}` : 'with no owner'}`
          }
        >
          {data && <Work service={service} report={data} />}
          {!data && (error ? <p class="muted">No answer.</p> : <Loading />)}
        </Card>
      ))}
      <p class="muted">
        A job that is done leaves no row. A message that is still in Kafka shows as lag on the{' '}
        <a href="#overview">overview</a>.
      </p>
    </>
  );
}

function Work({ service, report }: { service: string; report: GroupReport }): JSX.Element {
  const lists = [
    ...report.queues.map(({ queue, length, jobs }) => {
      const shown = length > jobs.length ? `, the first ${jobs.length} shown` : '';
      return { title: `Queue ${queue}`, note: plural(length, 'job') + shown, jobs };
    }),
    { title: 'Delayed', note: 'the next ones due', jobs: report.delayed },
    { title: 'Dead letters', note: 'the latest', jobs: report.dead },
  ].filter(({ jobs }) => jobs.length > 0);
  if (lists.length === 0) return <p class="muted">Nothing is pending.</p>;
  return (
    <>
      {lists.map(({ title, note, jobs }) => (
        <Fragment key={title}>
          <h3>
            {title} <span class="muted">{note}</span>
          </h3>
          <JobTable service={service} jobs={jobs} describeBy="type" />
        </Fragment>
      ))}
    </>
  );
}
