import type { Listing } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { count } from '../parts/format.js';
import { Visible } from '../parts/visible.js';

/** The browser lays out only the blocks that are in view, and there may be thousands of lines. */
const LINES_PER_BLOCK = 100;

/** Every error of a listing with its number of jobs, the commonest first. */
export function ErrorList({ listing }: { listing: Listing }): JSX.Element {
  const blocks = useMemo(() => {
    const lines = linesOf(listing);
    return Array.from({ length: Math.ceil(lines.length / LINES_PER_BLOCK) }, (_, at) => (
      <span key={at}>
        <Visible text={lines.slice(at * LINES_PER_BLOCK, (at + 1) * LINES_PER_BLOCK).join('\n')} />
      </span>
    ));
  }, [listing]);
  return (
    <pre class="errors" tabIndex={0}>
      {blocks}
    </pre>
  );
}

function linesOf({ errors, jobs }: Listing): string[] {
  if (errors.length === 1) return errors;
  const counts = errors.map(() => 0);
  for (const { error } of jobs) counts[error] = (counts[error] ?? 0) + 1;
  return [...counts.entries()]
    .sort(([, a], [, b]) => b - a)
    .map(([error, times]) => `${count(times)} × ${errors[error]}`);
}
