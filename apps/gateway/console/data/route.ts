import { useEffect, useState } from 'preact/hooks';

export type Route = { view: 'overview' | 'failures' } | { view: 'group'; group: string };

export function groupLink(group: string): string {
  return `#${new URLSearchParams({ group }).toString()}`;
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
  return { view: hash === '#failures' ? 'failures' : 'overview' };
}
