import { useEffect, useRef, useState } from 'preact/hooks';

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

interface Layers<T> {
  layers: T[];
  open: (layer: T) => void;
  /** Closes all but the first so many. */
  closeTo: (depth: number) => void;
}

/** What lies over the view. Each layer is an entry in the history, so that Back closes it. */
export function useLayers<T>(): Layers<T> {
  const current = (): T[] => (history.state as { layers?: T[] } | null)?.layers ?? [];
  const [layers, setLayers] = useState(current);
  // The history moves a moment later, and a second click until then would leave the view.
  const leaving = useRef(false);
  useEffect(() => {
    const follow = (): void => {
      leaving.current = false;
      setLayers(current());
    };
    addEventListener('popstate', follow);
    return () => removeEventListener('popstate', follow);
  }, []);
  return {
    layers,
    open: (layer) => {
      history.pushState({ layers: [...current(), layer] }, '');
      setLayers(current());
    },
    closeTo: (depth) => {
      if (leaving.current || depth >= current().length) return;
      leaving.current = true;
      history.go(depth - current().length);
    },
  };
}
