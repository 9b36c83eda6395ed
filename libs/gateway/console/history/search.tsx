import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { groupLink } from '../data/route.js';

export function Search(): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focusOnSlash = (event: KeyboardEvent): void => {
      if (event.key !== '/' || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      input.current?.focus();
      input.current?.select();
    };
    addEventListener('keydown', focusOnSlash);
    return () => removeEventListener('keydown', focusOnSlash);
  }, []);
  const search = (event: Event): void => {
    event.preventDefault();
    // A key may end in a space. The view tries without if it finds nothing.
    const text = input.current?.value;
    if (text) location.hash = groupLink(text);
  };
  return (
    <form role="search" onSubmit={search}>
      <input
        ref={input}
        type="search"
        aria-label="Search"
        placeholder="Key, job id or correlation id"
        maxLength={1024}
        spellcheck={false}
      />
      <kbd aria-hidden="true">/</kbd>
    </form>
  );
}
