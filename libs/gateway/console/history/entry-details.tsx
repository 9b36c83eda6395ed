import type { JobState, MessageValue } from '@app/platform/ops/api';
import { isPublished, type TimelineEntry } from '@app/platform/tooling/history';
import type { ComponentChildren, JSX } from 'preact';
import { useContext, useState } from 'preact/hooks';
import { DialogsContext } from '../jobs/actions.js';
import { Payload } from '../jobs/job-details.js';
import { Facts } from '../parts/facts.js';
import { plainCause } from '../parts/format.js';
import { Alert } from '../parts/parts.js';
import { Visible } from '../parts/visible.js';
import { linkTo } from './address.js';
import type { Chain } from './chain.js';
import { OutcomeBadge } from './parts.js';
import { readValue } from './reads.js';
import { between, momentOf, OUTCOMES } from './words.js';

/** All that history knows of the job at which a chain is looked at. */
export function EntryDetails({ chain }: { chain: Chain }): JSX.Element {
  const { own, links, focus } = chain;
  const entry = own.at(-1) as TimelineEntry;
  const { id, group, correlation, arrived, message } = entry;
  const error = own.findLast((it) => it.error)?.error;
  const facts: Record<string, ComponentChildren> = {
    Id: <code>{id}</code>,
    Key: <SearchLink text={group} />,
    Correlation: correlation && <SearchLink text={correlation} />,
    Cause: describeCause(entry, links[focus - 1]?.entry),
    Arrived: arrived && momentOf(arrived),
    Outcome: own.map((it) => <Outcome key={it.outcome + it.at} of={it} />),
    Message:
      message && `${message.topic}, partition ${message.partition}, offset ${message.offset}`,
  };
  return (
    <>
      <h3>
        {entry.type} <span class="muted">in {entry.service}</span>
      </h3>
      <Facts of={facts} />
      {error && (
        <pre tabIndex={0} role="group" aria-label="Last error">
          <Visible text={error} />
        </pre>
      )}
      {entry.isStored ? <OpenJob entry={entry} /> : message && <Value entry={entry} />}
    </>
  );
}

function describeCause(entry: TimelineEntry, found?: TimelineEntry): string {
  const job = found && `${found.type} in ${found.service}`;
  if (entry.among) return `A batch of ${entry.among} jobs${job ? `, among them ${job}` : ''}`;
  if (job) return job;
  if (entry.message && !isPublished(entry)) return 'A message whose sender has no entry for it';
  return entry.cause
    ? 'A job that has no entry'
    : 'A request, a schedule or other code outside a job';
}

function SearchLink({ text }: { text: string }): JSX.Element {
  return (
    <a class="mono" href={linkTo({ group: text })}>
      <Visible text={text} />
    </a>
  );
}

function Outcome({ of: entry }: { of: TimelineEntry }): JSX.Element {
  const { outcome, arrived, at, attempts, actor, isStored } = entry;
  const when =
    outcome === 'done' && arrived ? `${between(arrived, at)} after it arrived` : momentOf(at);
  return (
    <div>
      <OutcomeBadge of={entry} /> {OUTCOMES[outcome][1]}
      {actor && (
        <>
          {' '}
          (<Visible text={actor} />)
        </>
      )}
      {!(isStored && arrived) && `, ${when}`}
      {attempts > 1 && `, after ${attempts} attempts`}.
    </div>
  );
}

function OpenJob({ entry }: { entry: TimelineEntry }): JSX.Element {
  const dialogs = useContext(DialogsContext);
  const { service, id, type, group, attempts, error, arrived: since } = entry;
  const state = (entry.outcome === 'refused' ? 'dead' : entry.outcome) as JobState;
  // The dialog reads the rest.
  const job = {
    id,
    state,
    type,
    group,
    attempts,
    error,
    since,
    queue: '',
    runAt: null,
    progress: null,
  };
  return (
    <p>
      <button onClick={() => dialogs?.show(service, job)}>Show the job</button>
    </p>
  );
}

/** History holds no payload, so it is read from Kafka, and only when someone asks. */
function Value({ entry }: { entry: TimelineEntry }): JSX.Element {
  const [read, setRead] = useState<MessageValue | Error | 'reading'>();
  const ask = (): void => {
    setRead('reading');
    readValue(entry).then(setRead, setRead);
  };
  if (read === undefined || read === 'reading' || read instanceof Error) {
    return (
      <>
        {read instanceof Error && <Alert>It could not be read: {plainCause(read.message)}.</Alert>}
        <p>
          <button onClick={ask} disabled={read === 'reading'}>
            Read its value from Kafka
          </button>
        </p>
      </>
    );
  }
  if ('gone' in read) return <p class="caveat">{read.gone}.</p>;
  if (read.value === null) return <p class="muted">It has no value: a tombstone.</p>;
  return <Payload id={entry.id} payload={read.value} isText={read.encoding === 'utf8'} />;
}
