import type { EntryPage, SearchField } from '@app/platform/ops/api';
import { joinPages } from '@app/platform/tooling/history';
import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { useAnswers } from '../data/system.js';
import { Holdings } from '../jobs/holdings.js';
import { list } from '../parts/format.js';
import { Card, Incomplete, Loading, Unanswered } from '../parts/parts.js';
import { Visible } from '../parts/visible.js';
import { linkTo, readAddress } from './address.js';
import { ChainCard } from './chain-card.js';
import { Keys } from './keys.js';
import { readPage } from './reads.js';
import { Timeline } from './timeline.js';
import { momentOf } from './words.js';

const TITLES: Record<SearchField, string> = {
  group: 'Group',
  correlation: 'Correlation id',
  id: 'Job',
};

type Pages = [service: string, page: EntryPage][];

/** What has happened to a key, a correlation id or a job, and what still waits, in every service. */
export function HistoryView({ text }: { text: string }): JSX.Element {
  const address = readAddress(text);
  const { before, only } = address;
  const answers = useAnswers((service) => readPage(service, address), `${before} ${only}`);
  const pages: Pages = answers.flatMap(({ service, known }) =>
    known ? [[service.name, known.value]] : [],
  );
  const timeline = joinPages(pages);
  const matches = pages.flatMap(([, { by }]) => by ?? []);
  const by = matches.includes('group') ? 'group' : (matches[0] ?? 'group');
  const isLoading = answers.some(({ loading }) => loading);
  const hasNone = matches.length === 0 && !before && !only;
  const isUnknown = hasNone && answers.every(({ known }) => known?.old === false);

  // As when an id is pasted together with the space after it.
  const trimmed = text.trim();
  useEffect(() => {
    if (hasNone && !isLoading && trimmed && trimmed !== text) {
      location.replace(linkTo({ group: trimmed }));
    }
  }, [hasNone && !isLoading]);

  return (
    <>
      <div>
        <h1>
          {TITLES[by]}{' '}
          <span class="mono">
            <Visible text={text} />
          </span>
        </h1>
        <Reach pages={pages} />
      </div>
      <Unanswered answers={answers} />
      <Incomplete answers={answers} />
      {timeline.entries.length > 0 && <Keys entries={timeline.entries} span={spanOf(pages)} />}
      {by === 'group' && <Holdings group={text} />}
      {isUnknown && <Unknown />}
      {hasNone && isLoading && <Loading />}
      {!hasNone && (
        <div class="story">
          <ChainCard address={address} entries={timeline.entries} isSettled={!isLoading} />
          <Timeline
            address={address}
            timeline={timeline}
            isLoading={isLoading}
            hasMoreStored={pages.some(([, page]) => page.hasMoreStored)}
          />
        </div>
      )}
    </>
  );
}

function spanOf(pages: Pages): [string, string] | undefined {
  const [first, ...later] = pages.flatMap(([, { span }]) => span ?? []).sort();
  return first ? [first, later.at(-1) as string] : undefined;
}

/** The time from which no service has forgotten anything. */
function Reach({ pages }: { pages: Pages }): JSX.Element {
  const off = pages.filter(([, { since }]) => !since).map(([service]) => service);
  const since = pages
    .flatMap(([, page]) => page.since ?? [])
    .sort()
    .at(-1);
  return (
    <p class="muted">
      {since && `History reaches back to ${momentOf(since)}. `}
      {off.length > 0 && `It is off in ${list(off)}.`}
    </p>
  );
}

function Unknown(): JSX.Element {
  return (
    <Card title="No job has this key">
      <p>
        No service has a job or an entry in history with this key, id or correlation id. That can
        mean any of these:
      </p>
      <ul class="reasons">
        <li>
          The key is a different one. It must match exactly, upper and lower case included, and it
          is the message's key or the job's group, which may not be the reference that people use.
        </li>
        <li>Its jobs ended before history begins, or their type keeps no history.</li>
        <li>
          Its message is still in Kafka, which shows as lag on the <a href="#overview">overview</a>.
        </li>
        <li>Its message was never sent, or a consumer's filter dropped it.</li>
        <li>Its job waits among more than 10,000 others, where only its key finds it.</li>
      </ul>
    </Card>
  );
}
