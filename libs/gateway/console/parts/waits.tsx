import type { Wait } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { relative } from './format.js';

/** What holds some work up. With `brief`, the details are left to a tooltip. */
export function WaitNote({ wait, brief }: { wait?: Wait; brief?: boolean }): JSX.Element | null {
  if (!wait) return null;
  const since = wait.since && ` since ${relative(wait.since)}`;
  const label = brief && wait.for === 'a pause' ? 'paused' : `waits for ${wait.for}`;
  return (
    <span class="wait" title={wait.since ?? wait.detail}>
      <span class="badge age">{label}</span>{' '}
      <span class="muted">
        {!brief && wait.detail}
        {since && (brief ? since : `,${since}`)}
      </span>
    </span>
  );
}
