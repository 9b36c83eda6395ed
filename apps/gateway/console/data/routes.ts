// The reads that a service of an earlier release must be asked for in another way. They try the
// present route every time, since in a rolling update the next answer may come from either release.
import type * as api from '@app/platform/ops/api';
import {
  pageFromFailures,
  reportFromOverview,
  reportWithoutPostgres,
  type Page,
} from '../model/earlier-release.js';
import { learn, type Facts, type Report } from '../model/facts.js';
import type { ApiError } from '../model/reading.js';
import { call } from './api.js';

/** Twice as long as a service waits for its servers. */
const STATUS_TIMEOUT_MS = 6000;
const MOST_SEARCHED = 10_000;

export async function readFacts(service: string, before?: Facts): Promise<Facts> {
  const request = { purpose: 'status', timeoutMs: STATUS_TIMEOUT_MS } as const;
  const report = await call<Report>(`${service}/status`, request).catch(
    ifNotFound(() =>
      call<api.Overview>(`${service}/overview`, request).then(
        reportFromOverview,
        (error: ApiError) => {
          if (error.status !== 500 && error.status !== 'timeout') throw error;
          return reportWithoutPostgres(error.message, before?.latest);
        },
      ),
    ),
  );
  return learn(before, report, Date.now());
}

/** All that a service holds under a key. */
export type Holdings = api.GroupReport & { processes: api.ProcessReport[] };

export async function readHoldings(service: string, key: string): Promise<Holdings> {
  // One after the other, so that a service that hangs holds one connection.
  const group = await call<api.GroupReport>(`${service}/group`, { query: { key } });
  const processes = await call<api.ProcessReport[]>(`${service}/processes`, {
    query: { id: key },
  }).catch(ifNotFound(() => []));
  return { ...group, processes };
}

export function readFailurePage(service: string, body: api.FailurePageRequest): Promise<Page> {
  return call<Page>(`${service}/sets`, { body }).catch(
    ifNotFound(async () => pageFromFailures(await call(`${service}/failures`), body)),
  );
}

export function readSetJobs(service: string, body: api.SetRequest): Promise<api.JobSummary[]> {
  return call<api.JobSummary[]>(`${service}/sets/jobs`, { body }).catch(
    ifNotFound(() => searchFor(service, body)),
  );
}

/** In the order in which to act on them. */
export function readSetIds(service: string, body: api.SetRequest): Promise<string[]> {
  return call<string[]>(`${service}/sets/ids`, { body }).catch(
    ifNotFound(async () => {
      const jobs = await searchFor(service, { ...body, limit: MOST_SEARCHED });
      if (body.state !== 'dead') return jobs.map(({ id }) => id);
      // The search gives the newest, and to replay those before the rest would reorder their groups.
      if (jobs.length < MOST_SEARCHED) return jobs.map(({ id }) => id).reverse();
      throw new Error(
        'this release cannot list so many. Use `waybill jobs replay <id> --same-error`',
      );
    }),
  );
}

export function ifNotFound<T>(instead: () => T | Promise<T>): (error: ApiError) => T | Promise<T> {
  return (error) => {
    if (error.status === 404) return instead();
    throw error;
  };
}

function searchFor(service: string, set: api.SetRequest): Promise<api.JobSummary[]> {
  const { state, type, like: error, limit } = set;
  return call(`${service}/search`, { body: { state, type, error, limit } });
}
