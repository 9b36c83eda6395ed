import type { FailedState, FailurePage } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { readFailurePage } from '../data/routes.js';
import { useAnswers, useSystem, type Answer } from '../data/system.js';
import { add } from '../model/known.js';
import { count, plural } from '../parts/format.js';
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

export function FailuresView(): JSX.Element {
  const [{ filter, trails }, setQuestion] = useState({ filter: '', trails: {} as Trails });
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
        <Filter value={filter} onChange={(text) => setQuestion({ filter: text, trails: {} })} />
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
        const turnTo = (to: string[]): void =>
          setQuestion({ filter, trails: { ...trails, [state]: to } });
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

function Filter(props: { value: string; onChange: (text: string) => void }): JSX.Element {
  const [text, setText] = useState(props.value);
  useEffect(() => {
    if (text.trim() === props.value) return;
    const timer = setTimeout(() => props.onChange(text.trim()), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return (
    <input
      type="search"
      aria-label="Filter by error or type"
      placeholder="Filter by error or type"
      maxLength={200}
      spellcheck={false}
      value={text}
      onInput={(event) => setText(event.currentTarget.value)}
    />
  );
}

function LeftOut({ answers }: { answers: Answer<FailurePage>[] }): JSX.Element {
  const notes = answers.flatMap(({ service: { name }, known }) => {
    const { jobsLeftOut = 0, capped = [] } = known?.value ?? {};
    if (capped.length > 0) {
      return `${name} has too many ${capped.join(' and ')} jobs to read them all, so a set may be larger than it shows, or missing. The filter searches them all.`;
    }
    if (jobsLeftOut > 0) {
      return `${name} has too many different errors to compare, so its ${count(jobsLeftOut)} oldest failed jobs are left out. The filter searches them too.`;
    }
    return [];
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
  if (filter) return <Empty title="Nothing matches">No error or type holds “{filter}”.</Empty>;
  return (
    <Empty
      title={outages.length > 0 ? 'No job has failed, but work is held up' : 'Nothing is failing'}
    >
      No group is retrying or blocked, and there are no dead letters.
    </Empty>
  );
}
