import type { FailedState, FailurePage } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { useRemembered } from '../data/entries.js';
import { failuresLink } from '../data/route.js';
import { readFailurePage } from '../data/routes.js';
import { useAnswers, useSystem, type Answer } from '../data/system.js';
import { add } from '../model/known.js';
import { list, plural } from '../parts/format.js';
import { Card, Empty, Incomplete, Loading, Unanswered } from '../parts/parts.js';
import { FailureRow } from './failure-row.js';

const SETS_PER_PAGE = 25;
const TYPING_PAUSE_MS = 300;

const SECTIONS = [
  [
    'blocked',
    'Blocked',
    'Invalid, or out of attempts. Each group waits until you retry or skip its job.',
  ],
  ['retrying', 'Retrying', 'Each group waits for its next attempt. Other groups go on.'],
  ['dead', 'Dead letters', 'Kept whole, for you to replay or discard. Their groups have gone on.'],
] as const;

/** For each state, where each page before the present one ended. */
type Trails = Partial<Record<FailedState, string[]>>;

export function FailuresView({ filter }: { filter: string }): JSX.Element {
  const [trails, setTrails] = useRemembered<Trails>('trails', {});
  const before = Object.fromEntries(SECTIONS.map(([state]) => [state, trails[state]?.at(-1)]));
  const request = { filter, before };
  const answers = useAnswers((it) => readFailurePage(it, request), JSON.stringify(request));
  const rows = answers
    .flatMap(({ service, known }) =>
      known ? known.value.sets.map((set) => ({ service: service.name, set, known })) : [],
    )
    .sort((a, b) => (a.set.cursor < b.set.cursor ? 1 : -1));
  const onFirstPages = Object.values(before).every((cursor) => cursor === undefined);

  return (
    <>
      <div class="heading">
        <h1>Failures</h1>
        <Filter value={filter} onChange={filterBy} />
      </div>
      <Unanswered answers={answers} />
      {rows.length > 0 && <Incomplete answers={answers} />}
      {SECTIONS.map(([state, title, note]) => {
        const own = rows.filter(({ set }) => set.state === state);
        const page = own.slice(0, SETS_PER_PAGE);
        const trail = trails[state] ?? [];
        if (page.length === 0 && trail.length === 0) return null;
        const beyond = add(answers.map(({ known }) => known?.value.older[state] ?? 0));
        const older = own.length - page.length + beyond;
        const turnTo = (to: string[]): void => setTrails({ ...trails, [state]: to });
        return (
          <Card key={state} title={title} note={note}>
            {page.map((row) => (
              <FailureRow key={`${row.service} ${row.set.key}`} {...row} filter={filter} />
            ))}
            {trail.length + older > 0 && (
              <footer class="pages">
                <span class="muted">
                  Page {trail.length + 1}
                  {older > 0 && `, and ${plural(older, 'older error')}`}
                </span>
                <button disabled={trail.length === 0} onClick={() => turnTo(trail.slice(0, -1))}>
                  Newer
                </button>
                <button
                  disabled={older === 0}
                  onClick={() => turnTo([...trail, page.at(-1)?.set.cursor ?? ''])}
                >
                  Older
                </button>
              </footer>
            )}
          </Card>
        );
      })}
      <LeftOut answers={answers} />
      {answers.some(({ loading }) => loading) ? (
        <Loading />
      ) : (
        rows.length === 0 && onFirstPages && <NoFailures answers={answers} filter={filter} />
      )}
    </>
  );
}

/** The pause in typing may end just after a click has left the view, and before that is drawn. */
function filterBy(text: string): void {
  if (location.hash.startsWith(failuresLink(''))) location.replace(failuresLink(text));
}

function Filter(props: { value: string; onChange: (text: string) => void }): JSX.Element {
  const [text, setText] = useState(props.value);
  // The address can change by itself, as with Back. What has been typed since it was set stays.
  const sent = useRef(props.value);
  useEffect(() => {
    if (props.value !== sent.current) setText((sent.current = props.value));
  }, [props.value]);
  useEffect(() => {
    if (text.trim() === sent.current) return;
    const timer = setTimeout(() => props.onChange((sent.current = text.trim())), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return (
    <input
      type="search"
      aria-label="Filter by error, type or key"
      placeholder="Filter by error, type or key"
      maxLength={200}
      spellcheck={false}
      value={text}
      onInput={(event) => setText(event.currentTarget.value)}
    />
  );
}

function LeftOut({ answers }: { answers: Answer<FailurePage>[] }): JSX.Element {
  const notes = answers.flatMap(({ service: { name }, known }) => {
    const { crowded = [], cutShort } = known?.value ?? {};
    return [
      crowded.length > 0 &&
        `${name} has too many different errors among its ${list(crowded)} jobs to list them all, so some older ones are left out. The filter searches those too.`,
      cutShort &&
        `${name} has too many failed jobs to search them all in time, so older matches may be missing. A key's own page has all of its jobs.`,
    ].filter((note) => typeof note === 'string');
  });
  return (
    <>
      {notes.map((note) => (
        <p key={note} class="caveat">
          {note}
        </p>
      ))}
    </>
  );
}

/** An empty list is good news only if every service has just said so, and nothing is down. */
function NoFailures({
  answers,
  filter,
}: {
  answers: Answer<FailurePage>[];
  filter: string;
}): JSX.Element {
  const { outages } = useSystem();
  if (answers.some(({ known }) => !known || known.old)) {
    return (
      <>
        <Incomplete answers={answers} />
        <Empty title="It is not known what is failing">
          The answers so far list no such job, but not every service can be read.
        </Empty>
      </>
    );
  }
  if (answers.some(({ known }) => known?.value.cutShort)) {
    return (
      <Empty title="No match so far">None of the jobs that were searched holds “{filter}”.</Empty>
    );
  }
  if (filter) return <Empty title="Nothing matches">No error, type or key holds “{filter}”.</Empty>;
  return (
    <Empty
      title={outages.length > 0 ? 'No job has failed, but work is held up' : 'Nothing is failing'}
    >
      No group is retrying or blocked, and there are no dead letters.
    </Empty>
  );
}
