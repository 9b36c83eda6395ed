import type { JSX } from 'preact';
import { useSystem } from '../data/system.js';
import { relative } from '../parts/format.js';
import { PauseButton } from './action-buttons.js';

/** Heads every view, so that no pause is forgotten. */
export function PausedTypes(): JSX.Element {
  const { services } = useSystem();
  return (
    <>
      {services.flatMap(({ name, pauses }) =>
        pauses.map(({ type, since, caller }) => (
          <div key={`${name} ${type}`} class="caveat heading pause">
            <p>
              <strong>{name}</strong> <code>{type}</code> is paused.{' '}
              <span class="muted" title={since}>
                Since {relative(since)}, by {caller}.
              </span>
            </p>
            <PauseButton action="resume" service={name} type={type} />
          </div>
        )),
      )}
    </>
  );
}
