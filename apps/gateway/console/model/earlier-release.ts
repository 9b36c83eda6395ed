// A service of an earlier release has fewer routes. These make the most of what it does send.
import type { FailurePage, FailurePageRequest, Failures, Overview } from '@app/platform/ops/api';
import type { Report } from './facts.js';

const NOTHING: Overview = {
  instances: [],
  owners: [],
  problems: [],
  types: [],
  consumes: [],
  publishes: [],
  history: [],
};

/** A page of failures, with the number of sets that an earlier release cannot page to. */
export type Page = FailurePage & { setsLeftOut?: number };

export function reportFromOverview(overview: Overview): Report {
  // Every service is a member of this group, also one that consumes nothing.
  const member = overview.problems.find((it) => it.startsWith('consumer job-origins: '));
  const kafka = overview.consumes.every(({ lag }) => lag === null) ? member : undefined;
  return { ...overview, down: { kafka }, countsAgeMs: 0, lagAgeMs: 0, keepsLatest: [] };
}

/** Postgres is all that its overview can fail on, or wait long for. */
export function reportWithoutPostgres(cause: string, before: Overview = NOTHING): Report {
  const consumes = before.consumes.map((it) => ({ ...it, lag: null }));
  const ages = { countsAgeMs: null, lagAgeMs: null };
  return {
    ...before,
    ...ages,
    consumes,
    time: undefined,
    down: { postgres: cause },
    keepsLatest: [],
  };
}

export function pageFromFailures(
  failures: Failures,
  { filter = '', before = {} }: FailurePageRequest,
): Page {
  const holdsFilter = (text: string): boolean => text.toLowerCase().includes(filter.toLowerCase());
  const sets = failures.sets
    .filter(({ error, type }) => holdsFilter(error) || holdsFilter(type))
    .map((set) => {
      const key = JSON.stringify([set.state, set.type, set.error]);
      const cursor = new Date(set.since).toISOString() + encodeURIComponent(key).slice(0, 500);
      return { ...set, key, cursor, errors: 1, latest: set.since };
    })
    .filter(({ state, cursor }) => before[state] === undefined || cursor < before[state]);
  return { sets, older: {}, jobsLeftOut: 0, setsLeftOut: failures.more };
}
