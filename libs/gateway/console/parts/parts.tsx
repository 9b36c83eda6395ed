import type { JobState } from '@app/platform/ops/api';
import type { ComponentChildren, JSX } from 'preact';
import type { Answer } from '../data/system.js';
import { oldest, type Known } from '../model/known.js';
import { ageOf, list, plainCause } from './format.js';

interface Titled {
  title: string;
  note?: ComponentChildren;
  children?: ComponentChildren;
}

/** `drawnFrom` puts its age in the heading, if it is old. */
export function Card({
  title,
  note,
  children,
  drawnFrom,
}: Titled & { drawnFrom?: Known<unknown> }): JSX.Element {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <Age of={drawnFrom} />
        {note && <span class="muted">{note}</span>}
      </header>
      {children}
    </section>
  );
}

export function Empty({ title, children }: Titled): JSX.Element {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p class="muted">{children}</p>
    </div>
  );
}

export function Loading(): JSX.Element {
  return (
    <p class="loading" role="status">
      Loading…
    </p>
  );
}

export function Alert({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <p class="alert" role="alert">
      {children}
    </p>
  );
}

/** The age of something that is old, and nothing for what is current. */
export function Age({ of: known }: { of: Known<unknown> | undefined }): JSX.Element | null {
  return known?.old ? <span class="badge age">{ageOf(known)}</span> : null;
}

/** The reads that failed though no part is known to be down. */
export function Unanswered({ answers }: { answers: Answer<unknown>[] }): JSX.Element {
  return (
    <>
      {answers.map(
        ({ service: { name }, error }) =>
          error && (
            <Alert key={name}>
              <strong>{name}</strong> could not be read: {plainCause(error.message)}.
            </Alert>
          ),
      )}
    </>
  );
}

/** Stands in for an answer that has not come. */
export function Pending({ answer }: { answer: Answer<unknown> }): JSX.Element {
  return answer.loading ? <Loading /> : <p class="muted">Not known, since it cannot be read.</p>;
}

/** Says which services a view lacks, or has only an old answer from. */
export function Incomplete({ answers }: { answers: Answer<unknown>[] }): JSX.Element | null {
  const names = (chosen: Answer<unknown>[]): string => list(chosen.map((it) => it.service.name));
  const old = answers.filter(({ known }) => known?.old);
  const missing = answers.filter(({ known, loading }) => !known && !loading);
  const stalest = oldest(old.map(({ known }) => known));
  if (!stalest && missing.length === 0) return null;
  return (
    <p class="caveat">
      This view is incomplete.
      {stalest && ` What it shows of ${names(old)} is ${ageOf(stalest)}.`}
      {missing.length > 0 && ` It has nothing of ${names(missing)}.`}
    </p>
  );
}

export function Badge({ state }: { state: JobState }): JSX.Element {
  return <span class={`badge ${state}`}>{state}</span>;
}

export function Swatch({ colour }: { colour: string }): JSX.Element {
  return <span class="swatch" style={{ background: colour }} />;
}
