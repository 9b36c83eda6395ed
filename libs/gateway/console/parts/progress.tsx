import type { Progress } from '@app/platform/ops/api';
import type { JSX } from 'preact';
import { count, plural, relative } from './format.js';
import { Visible } from './visible.js';

const CURSOR_SHOWN = 80;

/** How far a long job has come: as a bar if its cursor has the numbers `done` and `total`. */
export function ProgressNote({ progress }: { progress: Progress | null }): JSX.Element | null {
  if (!progress) return null;
  const { cursor, checkpoints, at } = progress;
  const share = shareOf(cursor);
  return (
    <span class="progress">
      {share && <progress value={share.done} max={share.total || 1} aria-label="Progress" />}
      {share ? (
        `${count(share.done)} of ${count(share.total)}`
      ) : (
        <span>
          At{' '}
          <code>
            <Visible text={cursor.slice(0, CURSOR_SHOWN)} />
            {cursor.length > CURSOR_SHOWN && '…'}
          </code>
        </span>
      )}
      {checkpoints && at && (
        <span class="muted">
          {plural(checkpoints, 'checkpoint')}, the last {relative(at)}
        </span>
      )}
    </span>
  );
}

function shareOf(cursor: string): { done: number; total: number } | undefined {
  try {
    const { done, total } = JSON.parse(cursor) as Record<string, unknown>;
    return typeof done === 'number' && typeof total === 'number' ? { done, total } : undefined;
  } catch {
    // The service sends only the beginning of a long one.
    return undefined;
  }
}
