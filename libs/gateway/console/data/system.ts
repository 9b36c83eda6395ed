import { createContext } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import type { Known } from '../model/known.js';
import type { ApiError, Reading } from '../model/reading.js';
import { assessService, judgeReading, type Service } from '../model/service.js';
import { assess, type System } from '../model/system.js';
import { call } from './api.js';
import { refresh, useReading, useReadings } from './live.js';
import { readFacts } from './routes.js';

/** Shorter than a service is given, so that a frozen gateway is not taken for frozen services. */
const GATEWAY_TIMEOUT_MS = 4000;
const TICK_MS = 1000;

export const SystemContext = createContext(assess({}, new Map(), 0));

/** What a view has read from one service. */
export interface Answer<T> {
  service: Service;
  known: Known<T> | undefined;
  /** Why the read failed, unless an outage explains it. */
  error: ApiError | undefined;
  loading: boolean;
}

/** Keeps the model up to date. `refusal` is the gateway's, of the token. */
export function useWatchedSystem(): { system: System; refusal: ApiError | undefined } {
  const gateway = useReading(
    () => call<string[]>('services', { purpose: 'gateway', timeoutMs: GATEWAY_TIMEOUT_MS }),
    {
      cheap: true,
    },
  );
  const refusal = gateway.error?.refusesToken ? gateway.error : undefined;
  const readings = useReadings(refusal ? [] : (gateway.last?.value ?? []), readFacts, {
    cheap: true,
  });

  // Figures age also while no answer comes.
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);

  const system = assess(gateway, readings, Date.now());
  const outages = useRef(0);
  useEffect(() => {
    // A view's own reads may be resting after their timeouts.
    if (system.outages.length < outages.current) refresh();
    outages.current = system.outages.length;
  }, [system.outages.length]);
  return { system, refusal };
}

export function useSystem(): System {
  return useContext(SystemContext);
}

export function useService(name: string): Service {
  const { services, now } = useSystem();
  return services.find((it) => it.name === name) ?? assessService(name, {}, now, false);
}

/** Keeps asking every service. */
export function useAnswers<T>(
  load: (service: string) => Promise<T>,
  question?: string,
): Answer<T>[] {
  const { services, now } = useSystem();
  const readings = useReadings(
    services.map(({ name }) => name),
    load,
    { question },
  );
  return services.map((service) => answerOf(service, readings.get(service.name) ?? {}, now));
}

/** Keeps asking one service. */
export function useAnswer<T>(name: string, load: () => Promise<T>, question?: string): Answer<T> {
  return answerOf(useService(name), useReading(load, { question }), useSystem().now);
}

function answerOf<T>(service: Service, reading: Reading<T>, now: number): Answer<T> {
  return {
    service,
    known: judgeReading(service, reading, now),
    error: service.cutOff ? undefined : reading.error,
    loading: !service.cutOff && reading.askedAt === undefined,
  };
}
