import type { JobSummary, ProcessReport } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { plural, relative } from '../parts/format.js';
import { Visible } from '../parts/visible.js';
import { WaitNote } from '../parts/waits.js';

const CHARACTERS_SHOWN = 50_000;

/** A process whose id is the group. Its steps and timers are among the group's jobs too. */
export function Process({
  report,
  jobs,
}: {
  report: ProcessReport;
  jobs: JobSummary[];
}): JSX.Element {
  const { name, status, state, startedAt, endedAt, timers } = report;
  return (
    <section class="process" aria-label={`Process ${name}`}>
      <h3>
        Process {name} <span class="badge">{status}</span>
        <span class="muted">
          started {relative(startedAt)}
          {endedAt && `, ended ${relative(endedAt)}`}
        </span>
      </h3>
      <pre tabIndex={0}>
        <Visible text={state.slice(0, CHARACTERS_SHOWN)} />
      </pre>
      {state.length > CHARACTERS_SHOWN && (
        <p class="muted">and {plural(state.length - CHARACTERS_SHOWN, 'more character')}</p>
      )}
      {timers.map(({ name: timer, jobId, dueAt }) => (
        <p key={jobId}>
          Timer <code>{timer}</code>{' '}
          {dueAt ? `is due ${relative(dueAt)}` : <Due id={jobId} jobs={jobs} />}
        </p>
      ))}
    </section>
  );
}

/** `jobs` are the first of the process's queue, so the timer may be behind them all. */
function Due({ id, jobs }: { id: string; jobs: JobSummary[] }): JSX.Element {
  const [first] = jobs;
  if (first && first.state !== 'waiting') {
    return (
      <>
        is due, and {first.id === id ? 'is' : 'waits behind a job that is'} {first.state}
      </>
    );
  }
  const wait = jobs.find((job) => job.id === id)?.wait ?? first?.wait;
  return wait ? (
    <>
      is due <WaitNote wait={wait} />
    </>
  ) : (
    <>is due, and waits its turn</>
  );
}
