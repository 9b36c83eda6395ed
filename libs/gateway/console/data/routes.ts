// What the views read from a service.
import type * as api from '@app/platform/ops/api';
import { learn, type Facts } from '../model/facts.js';
import { call } from './api.js';

/** Twice as long as a service waits for its servers. */
const STATUS_TIMEOUT_MS = 6000;

export async function readFacts(service: string, before?: Facts): Promise<Facts> {
  const request = { purpose: 'status', timeoutMs: STATUS_TIMEOUT_MS } as const;
  return learn(before, await call<api.Status>(`${service}/status`, request), Date.now());
}

/** All that a service holds under a key. */
export type Holdings = api.GroupReport & { processes: api.ProcessReport[] };

export async function readHoldings(service: string, key: string): Promise<Holdings> {
  // One after the other, so that a service that hangs holds one connection.
  const group = await call<api.GroupReport>(`${service}/group`, { query: { key } });
  const processes = await call<api.ProcessReport[]>(`${service}/processes`, { query: { id: key } });
  return { ...group, processes };
}

export function readGroupJobs(
  service: string,
  body: api.GroupJobsRequest,
): Promise<api.JobSummary[]> {
  return call(`${service}/group/jobs`, { body });
}

export function readFailurePage(
  service: string,
  body: api.FailurePageRequest,
): Promise<api.FailurePage> {
  return call(`${service}/sets`, { body });
}

export function readSetJobs(service: string, body: api.SetRequest): Promise<api.JobSummary[]> {
  return call(`${service}/sets/jobs`, { body });
}

export function readListing(service: string, body: api.SetRequest): Promise<api.Listing> {
  return call(`${service}/sets/listing`, { body });
}

export function readLongJobs(service: string): Promise<api.JobSummary[]> {
  return call(`${service}/long-jobs`);
}
