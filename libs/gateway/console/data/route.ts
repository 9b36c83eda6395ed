import { useEffect, useState } from 'preact/hooks';

export type Route =
  { view: 'overview' } | { view: 'failures'; filter: string } | { view: 'group'; group: string };

export function groupLink(group: string): string {
  return `#${new URLSearchParams({ group }).toString()}`;
}

export function failuresLink(filter: string): string {
  return filter ? `#${new URLSearchParams({ failures: filter }).toString()}` : '#failures';
}

/** The view is in the address, so that it can be pasted to a colleague. */
export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  const group = new URLSearchParams(hash.slice(1)).get('group');
  if (group) return { view: 'group', group };
  const filter = new URLSearchParams(hash.slice(1)).get('failures');
  return filter === null ? { view: 'overview' } : { view: 'failures', filter };
}
