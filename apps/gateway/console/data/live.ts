import { useEffect, useRef, useState } from 'preact/hooks';
import { ApiError } from './api.js';

const PAUSE_MS = 2000;
/** A reading that is slow rests this many times as long, so that it adds little to the trouble. */
const REST_FACTOR = 4;
const LONGEST_PAUSE_MS = 10_000;

/** Neither while loading. Both when the last reading failed and `data` is from before. */
export interface Live<T> {
  data?: T;
  error?: ApiError;
}

export type ByService<T> = ({ service: string } & Live<T>)[];

type Load<T> = (key: string, previous: T | undefined) => Promise<T>;

const refreshers = new Set<() => void>();

/** Reads everything on the page again now. */
export function refresh(): void {
  for (const refresher of refreshers) refresher();
}
document.addEventListener('visibilitychange', refresh);

export function useLive<T>(load: () => Promise<T>): Live<T> {
  return useEach([''], load)[0] ?? {};
}

/** Keeps reading each service at its own pace, so that one that hangs holds up no other. */
export function useEach<T>(services: string[], load: Load<T>): ByService<T> {
  const [states, setStates] = useState(new Map<string, Live<T>>());
  const latestLoad = useRef(load);
  latestLoad.current = load;
  useEffect(() => {
    const stops = services.map((service) =>
      poll<T>(
        (previous) => latestLoad.current(service, previous),
        (state) => setStates((all) => new Map(all).set(service, state)),
      ),
    );
    return () => stops.forEach((stop) => stop());
  }, [services.join()]);
  return services.map((service) => ({ service, ...states.get(service) }));
}

function poll<T>(
  load: (previous: T | undefined) => Promise<T>,
  report: (state: Live<T>) => void,
): () => void {
  let data: T | undefined;
  let timer: number | undefined;
  let round = 0;
  const read = async (): Promise<void> => {
    const [mine, startedAt] = [++round, performance.now()];
    const state = await load(data).then<Live<T>, Live<T>>(
      (loaded) => ({ data: loaded }),
      (error: Error) => ({
        data,
        error: error instanceof ApiError ? error : new ApiError(error.message, 0),
      }),
    );
    if (mine !== round) return;
    data = state.data;
    report(state);
    const rest = Math.min(LONGEST_PAUSE_MS, (performance.now() - startedAt) * REST_FACTOR);
    timer = setTimeout(start, Math.max(PAUSE_MS, rest));
  };
  const start = (): void => {
    clearTimeout(timer);
    if (!document.hidden || round === 0) void read();
  };
  start();
  refreshers.add(start);
  return () => {
    round++;
    clearTimeout(timer);
    refreshers.delete(start);
  };
}
