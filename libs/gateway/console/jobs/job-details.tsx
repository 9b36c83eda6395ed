import type { Bytes, JobDetail } from '@app/platform/ops/api';
import type { ComponentChildren, JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { fromBase64, hexDump, hexOf } from '../parts/escapes.js';
import { Facts } from '../parts/facts.js';
import { plural, relative } from '../parts/format.js';
import { Badge } from '../parts/parts.js';
import { ProgressNote } from '../parts/progress.js';
import { Visible } from '../parts/visible.js';
import { WaitNote } from '../parts/waits.js';

const CHARACTERS_SHOWN = 50_000;
const BYTES_SHOWN = 16_384;
const HEADERS_SHOWN = 100;

export function JobDetails({ job }: { job: JobDetail }): JSX.Element {
  const { source, since, runAt } = job;
  const facts: Record<string, ComponentChildren> = {
    State: <Badge state={job.state} />,
    'Held up': job.wait && <WaitNote wait={job.wait} />,
    Progress: job.progress && <ProgressNote progress={job.progress} />,
    Id: <code>{job.id}</code>,
    Group: <Value of={job.group} />,
    Tenant: job.tenant && <Value of={job.tenant} />,
    Queue: `${job.queue}, origin ${job.origin}`,
    Attempts: String(job.attempts),
    [job.state === 'dead' ? 'Died' : job.error === null ? 'Joined' : 'First failed']:
      since && `${relative(since)} (${new Date(since).toISOString()})`,
    'Next run': runAt && relative(runAt),
    Source: source && `${source.topic}, partition ${source.partition}, offset ${source.offset}`,
    Key: source && <Value of={source.key} />,
    Headers: source && (pairs(source.headers) ?? <span class="muted">none</span>),
    Trace: job.traceId && <code>{job.traceId}</code>,
    Context: pairs(job.context),
  };
  return (
    <>
      <Facts of={facts} />
      {job.error !== null && (
        <>
          <h3>Error</h3>
          <pre tabIndex={0}>
            <Visible text={job.error} />
          </pre>
        </>
      )}
      {job.payload ? (
        <Payload id={job.id} payload={job.payload} isText={job.encoding === 'utf8'} />
      ) : (
        <>
          <h3>Payload</h3>
          <p class="muted">{job.payload === null ? 'None: a tombstone.' : 'Empty: 0 bytes.'}</p>
        </>
      )}
    </>
  );
}

function pairs(record: Record<string, Bytes | Bytes[] | null>): JSX.Element | undefined {
  const all = Object.entries(record).flatMap(([name, values]) =>
    [values].flat().map((value) => ({ name, value })),
  );
  if (all.length === 0) return undefined;
  return (
    <>
      {all.slice(0, HEADERS_SHOWN).map(({ name, value }, index) => (
        <div key={index}>
          <Value of={name} />: <Value of={value} />
        </div>
      ))}
      {all.length > HEADERS_SHOWN && <div class="muted">and {all.length - HEADERS_SHOWN} more</div>}
    </>
  );
}

function Value({ of: value }: { of: Bytes | null }): JSX.Element {
  if (!value) return <span class="muted">{value === null ? 'none' : 'empty'}</span>;
  return (
    <code>
      {typeof value === 'string' ? (
        <Visible text={value} />
      ) : (
        <mark>hex {hexOf(fromBase64(value.base64))}</mark>
      )}
    </code>
  );
}

/** As stored: parsing it to indent it would round large numbers. */
export function Payload(props: { id: string; payload: string; isText: boolean }): JSX.Element {
  const { id, payload, isText } = props;
  const [wantsHex, setWantsHex] = useState(false);
  const inHex = wantsHex || !isText;
  const bytes = useMemo(
    () => (isText ? new TextEncoder().encode(payload) : fromBase64(payload)),
    [payload],
  );
  const shown = useMemo(
    () =>
      inHex ? (
        hexDump(bytes.subarray(0, BYTES_SHOWN))
      ) : (
        <Visible text={payload.slice(0, CHARACTERS_SHOWN)} />
      ),
    [payload, inHex],
  );
  const download = (): void => {
    const href = URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }));
    Object.assign(document.createElement('a'), { href, download: `${id}.bin` }).click();
    URL.revokeObjectURL(href);
  };
  return (
    <>
      <div class="heading">
        <h3>
          Payload{' '}
          <span class="muted">
            {plural(bytes.length, 'byte')}
            {!isText && ', not UTF-8'}
          </span>
        </h3>
        {isText && (
          <button onClick={() => setWantsHex(!wantsHex)}>{wantsHex ? 'As text' : 'As hex'}</button>
        )}
        <button onClick={download}>Download</button>
      </div>
      <pre tabIndex={0} aria-label="Payload" role="group">
        {shown}
      </pre>
      {(inHex ? bytes.length > BYTES_SHOWN : payload.length > CHARACTERS_SHOWN) && (
        <p class="muted">This is its beginning. The download is whole.</p>
      )}
    </>
  );
}
