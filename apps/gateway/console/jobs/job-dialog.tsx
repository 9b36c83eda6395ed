import type { JobDetail, JobSummary } from '@app/platform/ops/api';
import { Fragment, type ComponentChildren, type JSX } from 'preact';
import { get } from '../data/api.js';
import { useLive } from '../data/live.js';
import { Dialog } from '../parts/dialog.js';
import { count, relative } from '../parts/format.js';
import { Alert, Badge, Loading } from '../parts/parts.js';
import { ActionButtons } from './action-buttons.js';
import { targetOf } from './actions.js';

const CHARACTERS_SHOWN = 50_000;

interface Props {
  service: string;
  job: JobSummary;
  onClose: () => void;
}

export function JobDialog({ service, job: { id, group, type }, onClose }: Props): JSX.Element {
  const { data, error } = useLive(() => get<JobDetail>(`${service}/job`, { id, group }));
  return (
    <Dialog title={`${type} in ${service}`} onClose={onClose}>
      {error && <Alert>{error.message}</Alert>}
      {data ? <Details job={data} /> : !error && <Loading />}
      <footer>
        <button onClick={onClose}>Close</button>
        {data && !error && <ActionButtons target={targetOf(service, data)} />}
      </footer>
    </Dialog>
  );
}

function Details({ job }: { job: JobDetail }): JSX.Element {
  const { source, payload, since, runAt } = job;
  const context = Object.entries(job.context ?? {});
  const facts: Record<string, ComponentChildren> = {
    State: <Badge state={job.state} />,
    Id: <code>{job.id}</code>,
    Group: <code>{job.group}</code>,
    Queue: `${job.queue}, origin ${job.origin}`,
    Attempts: String(job.attempts),
    [job.state === 'dead' ? 'Died' : 'Joined']:
      since && `${relative(since)} (${new Date(since).toISOString()})`,
    'Next run': runAt && relative(runAt),
    Source: source && `${source.topic}, partition ${source.partition}, offset ${source.offset}`,
    Trace: job.traceId && <code>{job.traceId}</code>,
    Context:
      context.length > 0 &&
      context.map(([name, value]) => (
        <div key={name}>
          <code>{`${name}: ${value}`}</code>
        </div>
      )),
  };
  const cut = (payload?.length ?? 0) - CHARACTERS_SHOWN;
  return (
    <>
      <dl>
        {Object.entries(facts)
          .filter(([, value]) => value)
          .map(([name, value]) => (
            <Fragment key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </Fragment>
          ))}
      </dl>
      {job.error !== null && (
        <>
          <h3>Error</h3>
          <pre>{job.error}</pre>
        </>
      )}
      <h3>Payload{job.encoding === 'base64' && ', in base64 since it is not text'}</h3>
      {/* As stored: parsing it to indent it would round large numbers. */}
      <pre tabIndex={0}>{payload?.slice(0, CHARACTERS_SHOWN) ?? 'None: a tombstone'}</pre>
      {cut > 0 && (
        <p class="muted">
          {count(cut)} more characters. <code>waybill jobs show</code> prints it whole.
        </p>
      )}
    </>
  );
}
