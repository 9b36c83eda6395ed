import { useEffect, useRef, useState } from 'preact/hooks';
import { afterRequest, ApiError, type Reading } from '../model/reading.js';

const PAUSE_MS = 2000;
/** A search that is slow rests this many times as long, so that it adds little to the trouble. */
const REST_FACTOR = 4;
const LONGEST_PAUSE_MS = 10_000;

type Load<T> = (service: string, previous: T | undefined) => Promise<T>;

interface Options {
  /** What is being asked. When it changes, the answers so far are dropped. */
  question?: string;
  /** For a read that costs little even when it is slow, and so needs no rest. */
  cheap?: boolean;
}

const refreshers = new Set<() => void>();

/** Reads everything on the page again now. */
export function refresh(): void {
  for (const refresher of refreshers) refresher();
}
document.addEventListener('visibilitychange', refresh);

export function useReading<T>(load: () => Promise<T>, options?: Options): Reading<T> {
  return useReadings([''], load, options).get('') ?? {};
}

/** Keeps reading each service at its own pace, so that one that hangs holds up no other. */
export function useReadings<T>(
  services: string[],
  load: Load<T>,
  { question, cheap = false }: Options = {},
): ReadonlyMap<string, Reading<T>> {
  const asked = JSON.stringify([services, question]);
  const [answers, setAnswers] = useState({ asked, readings: new Map<string, Reading<T>>() });
  const latestLoad = useRef(load);
  latestLoad.current = load;
  useEffect(() => {
    const readings = new Map<string, Reading<T>>();
    // Or the answers to an earlier question would show again when it comes back.
    setAnswers({ asked, readings });
    const stops = services.map((service) =>
      poll<T>(
        (previous) => latestLoad.current(service, previous),
        (reading) => setAnswers({ asked, readings: readings.set(service, reading) }),
        cheap ? 0 : REST_FACTOR,
      ),
    );
    return () => stops.forEach((stop) => stop());
  }, [asked]);
  return answers.asked === asked ? answers.readings : new Map();
}

function poll<T>(
  load: (previous: T | undefined) => Promise<T>,
  report: (reading: Reading<T>) => void,
  restFactor: number,
): () => void {
  let reading: Reading<T> = {};
  let timer: number | undefined;
  let round = 0;
  const read = async (): Promise<void> => {
    const [mine, askedAt] = [++round, Date.now()];
    const outcome = await load(reading.last?.value).then(
      (value) => ({ value }),
      (error: Error) => ({
        error: error instanceof ApiError ? error : new ApiError(error.message, 500),
      }),
    );
    if (mine !== round) return;
    report((reading = afterRequest(reading, outcome, askedAt, Date.now())));
    const rest = Math.min(LONGEST_PAUSE_MS, (Date.now() - askedAt) * restFactor);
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
