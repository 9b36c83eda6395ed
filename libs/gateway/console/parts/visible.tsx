import type { JSX } from 'preact';
import { reveal } from './escapes.js';

/** Text that came from outside, with escapes for what would not show. */
export function Visible({ text }: { text: string }): JSX.Element {
  return (
    <>
      {reveal(text).map((piece, index) => (index % 2 ? <mark key={index}>{piece}</mark> : piece))}
    </>
  );
}
