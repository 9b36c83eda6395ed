import type { JobState } from '@app/platform/ops/api';
import type { ComponentChildren, JSX } from 'preact';
import type { ByService } from '../data/live.js';

interface Titled {
  title: string;
  note?: ComponentChildren;
  children?: ComponentChildren;
}

export function Card({ title, note, children }: Titled): JSX.Element {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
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

/** Names the services that the rest of the view says nothing current about. */
export function Unanswered({ results }: { results: ByService<unknown> }): JSX.Element {
  // With the gateway down they all fail alike, and the page says that once.
  const failed = results.filter(({ error }) => error && error.status !== 0);
  return (
    <>
      {failed.map(({ service, error }) => (
        <Alert key={service}>
          <strong>{service}</strong> {error?.message}
        </Alert>
      ))}
    </>
  );
}

export function Badge({ state }: { state: JobState }): JSX.Element {
  return <span class={`badge ${state}`}>{state}</span>;
}

export function Swatch({ colour }: { colour: string }): JSX.Element {
  return <span class="swatch" style={{ background: colour }} />;
}
