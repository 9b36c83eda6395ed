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
    const group = input.current?.value.trim();
    if (group) location.hash = groupLink(group);
  };
  return (
    <form role="search" onSubmit={search}>
      <input
        ref={input}
        type="search"
        aria-label="Find a group"
        placeholder="Find a group by its key"
        maxLength={1000}
        spellcheck={false}
      />
      <kbd aria-hidden="true">/</kbd>
    </form>
  );
}
