import { SERVICES, type Chain } from './chain.js';
import type { Load } from './load.js';

/** One job of a message. Times are milliseconds since 1970. */
export interface Stop {
  type: string;
  storedAt: number;
  endedAt: number;
  failedAttempts: number;
  /** Whether the crash guard ran it alone, as it does after two starts that never ended. */
  suspect: boolean;
  /** The last one, which may have used no attempt. */
  error: string | null;
}

/** A message's way through the chain, up to the end of its last job. */
export type Journey = Pick<
  Load['acknowledged'][number],
  'key' | 'n' | 'burst' | 'sentAt' | 'acknowledgedAt'
> & {
  stops: Stop[];
  endedAt: number;
};

/** A job's row is deleted when it ends, so a trigger sees every job with no help from the library. */
const RECORD_STOPS = `
  CREATE TABLE stop (n integer, type text, stored_at timestamptz, ended_at timestamptz, attempts integer, starts integer, error text);
  CREATE FUNCTION record_stops() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO public.stop
    SELECT split_part(split_part(payload, '"n":', 2), ',', 1)::int, type, created_at, clock_timestamp(), attempts, starts, error
    FROM ended WHERE payload LIKE '%"n":%';
    RETURN NULL;
  END $$;
  CREATE TRIGGER record_stops AFTER DELETE ON waybill.job REFERENCING OLD TABLE AS ended
    EXECUTE FUNCTION record_stops()`;

const STOPS = `
  SELECT n, type, attempts AS "failedAttempts", starts > 2 AS suspect, error,
    date_part('epoch', stored_at) * 1000 AS "storedAt", date_part('epoch', ended_at) * 1000 AS "endedAt"
  FROM stop ORDER BY stored_at`;

export async function recordStops({ query }: Chain) {
  for (const service of SERVICES) await query(service, RECORD_STOPS);
}

/** In the order of sending. It leaves out poison, which is not meant to arrive. */
export async function readJourneys({ load, query }: Chain): Promise<Journey[]> {
  const journeys = new Map<number, Journey>();
  for (const { key, n, burst, sentAt, acknowledgedAt, poison } of load.acknowledged) {
    if (!poison)
      journeys.set(n, {
        key,
        n,
        burst,
        sentAt,
        acknowledgedAt,
        stops: [],
        endedAt: acknowledgedAt,
      });
  }
  for (const service of SERVICES) {
    for (const { n, ...stop } of await query(service, STOPS)) {
      const journey = journeys.get(n);
      if (!journey) continue;
      journey.stops.push(stop);
      journey.endedAt = Math.max(journey.endedAt, stop.endedAt);
    }
  }
  return [...journeys.values()];
}
