// What the page keeps with each entry of the browser's history.
import { useEffect, useRef, useState } from 'preact/hooks';

function stored<T>(name: string): T | undefined {
  return (history.state as Record<string, T> | null)?.[name];
}

/** Draws the component again whenever the history moves, and when the result is called. */
function useRedraw(onMove?: () => void): () => void {
  const [, setDrawn] = useState({});
  const redraw = (): void => setDrawn({});
  useEffect(() => {
    const follow = (): void => {
      onMove?.();
      redraw();
    };
    addEventListener('popstate', follow);
    return () => removeEventListener('popstate', follow);
  }, []);
  return redraw;
}

/** Like `useState`, but Back finds the value as it was left. */
export function useRemembered<T>(name: string, initial: T): [T, (value: T) => void] {
  const redraw = useRedraw();
  const remember = (value: T): void => {
    history.replaceState({ ...(history.state as object | null), [name]: value }, '');
    redraw();
  };
  return [stored<T>(name) ?? initial, remember];
}

interface Layers<T> {
  /** One that has been closed is undefined, if the history has come back to its entry. */
  layers: (T | undefined)[];
  open: (layer: T) => void;
  /** Closes all but the first so many. */
  closeTo: (depth: number) => void;
}

/**
 * What lies over the view. Each layer is an entry in the history, so that Back closes it. The entry
 * holds only a number for it, so that neither Forward nor a reload can ask a question again.
 */
export function useLayers<T>(): Layers<T> {
  const current = (): number[] => stored<number[]>('layers') ?? [];
  const [alive] = useState(new Map<number, T>());
  // The history moves a moment later, and a second click until then would leave the view.
  const leaving = useRef(false);
  const redraw = useRedraw(() => {
    leaving.current = false;
    for (const id of alive.keys()) if (!current().includes(id)) alive.delete(id);
  });
  return {
    layers: current().map((id) => alive.get(id)),
    open: (layer) => {
      const id = Math.random();
      alive.set(id, layer);
      history.pushState({ ...(history.state as object | null), layers: [...current(), id] }, '');
      redraw();
    },
    closeTo: (depth) => {
      // Not past an entry whose layer is gone, since the view may have been changed there.
      const open = current().filter((id, at) => at >= depth && alive.has(id));
      if (leaving.current || open.length === 0) return;
      leaving.current = true;
      history.go(-open.length);
    },
  };
}
