import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { JobSettings } from '../../jobs/job-settings.js';
import { DEFAULT_QUEUE, groupRef } from '../../jobs/job.js';
import { storableText } from '../../jobs/sql/columns.js';
import { entriesWith } from '../../jobs/sql/record-history.js';
import type * as api from '../api/history.js';
import { OpsPool } from '../ops-pool.js';
import { MOST_READ } from '../sql/job-views.js';
import {
  ended,
  ENTRY,
  HAS_FAILED,
  instant,
  SOME_FAILING,
  storedInGroup,
  storedWith,
  toEntry,
  unrecordedOfIt,
  type Row,
} from './entries.js';

const STORED_LISTED = 100;
/** Of one job's entries, and of its effects. */
const LINKS_LISTED = 50;

const MATCHES: Record<api.SearchField, string> = {
  group: entriesWith('group_key', '$2::text'),
  correlation: entriesWith('correlation', '$2::text'),
  id: 'id = $2::uuid',
};

// One statement, so that a job which ends meanwhile is listed once. The ties keep a page from
// ending amid entries of one microsecond, which the next page would leave out. Only a group needs
// $1, but Postgres refuses a parameter whose type nothing tells.
function pageOf(by: api.SearchField, failuresOnly = false): string {
  const wanted = failuresOnly ? HAS_FAILED : 'true';
  const stored =
    by === 'group' ? storedInGroup(STORED_LISTED + 1, '$3') : storedWith(MATCHES[by], '$3');
  return `
    SELECT ${ENTRY} FROM (
      (${ended('$3')} AND ${MATCHES[by]} AND ${wanted} AND at < coalesce($4::timestamptz, 'infinity')
        ORDER BY at DESC FETCH FIRST ($5::int) ROWS WITH TIES)
      UNION ALL (
        SELECT * FROM (${stored}) AS job WHERE $4 IS NULL AND $1::smallint >= 0 AND ${wanted}
        ORDER BY error IS NULL, at LIMIT ${STORED_LISTED + 1}
      )
    ) AS entry ORDER BY entry.at`;
}

const edgeOf = (order: string): string =>
  instant(`(SELECT at FROM (${ended('$2')}) AS entry WHERE ${entriesWith('group_key', '$1::text')}
    ORDER BY at ${order} LIMIT 1)`);

const REACH = `
  SELECT ${instant("greatest(min(opened_at), now() - $2::float8 * interval '1 ms')")} AS since,
    ${edgeOf('ASC')} AS first, ${edgeOf('DESC')} AS last
  FROM waybill.history_generation WHERE generation >= 0`;

const IS_LINKED = '(id = ANY ($4::uuid[]) OR cause = ANY ($5::uuid[]))';
const linked = (column: string, ids: string): string => `
  SELECT entry.* FROM unnest(${ids}::uuid[]) AS wanted, LATERAL (
    ${ended('$3')} AND ${column} = wanted AND group_key IS DISTINCT FROM $6 LIMIT ${LINKS_LISTED}
  ) AS entry`;

const LINKS = `
  SELECT ${ENTRY} FROM (
    ${linked('id', '$4')} UNION ${linked('cause', '$5')} UNION (
      SELECT * FROM (
        ${storedWith(IS_LINKED, '$3')}
        UNION SELECT * FROM (${storedInGroup(MOST_READ, '$3')}) AS job WHERE ${IS_LINKED}
      ) AS job WHERE group_key IS DISTINCT FROM $6 LIMIT ${STORED_LISTED}
    )
  ) AS entry ORDER BY entry.at`;

const FAILURES = `
  SELECT group_key AS "group", outcome, count(*)::int, (array_agg(error ORDER BY at DESC))[1] AS error,
    count(*) FILTER (WHERE at BETWEEN $3::timestamptz AND $4::timestamptz)::int AS during
  FROM (
    SELECT entry.* FROM unnest($1::text[], $5::smallint[]) AS it (wanted, origin), LATERAL (
      (${ended('$2')} AND ${entriesWith('group_key', 'wanted')} AND ${HAS_FAILED}
        ORDER BY at DESC LIMIT ${MOST_READ})
      UNION ALL ${unrecordedOfIt('$2')}
    ) AS entry
    UNION ALL SELECT * FROM (${SOME_FAILING}) AS job WHERE group_key = ANY ($1)
  ) AS failed GROUP BY 1, 2 ORDER BY 1, 3 DESC`;

type Found = Pick<api.EntryPage, 'by' | 'entries' | 'older' | 'hasMoreStored'>;

/** Reads this service's history, together with the jobs that are still to leave an entry. */
@Injectable()
export class HistoryReader {
  private readonly keepMs: number;

  constructor(
    private readonly pool: OpsPool,
    settings: JobSettings,
  ) {
    this.keepMs = settings.HISTORY_RETENTION;
  }

  async page(request: api.EntryRequest): Promise<Omit<api.EntryPage, 'reads'>> {
    const found = await this.search(request);
    // Afterwards, so that it never claims what was forgotten in between.
    const { group } = groupRef(DEFAULT_QUEUE, request.text);
    type Reach = { since: string; first: string | null; last: string | null };
    const [reach] = await this.pool.run<Reach>({ text: REACH }, [group, this.keepMs]);
    const { since, first, last } = reach as Reach;
    const span: api.EntryPage['span'] = first && last ? [first, last] : null;
    return { ...found, span, since: this.keepMs > 0 ? since : null };
  }

  async links({ ids = [], causes = [], except, near }: api.LinkRequest): Promise<api.Entry[]> {
    const ref = near === undefined ? undefined : groupRef(DEFAULT_QUEUE, near);
    const values = [ref?.origin, ref?.group, this.keepMs, ids, causes, except];
    return (await this.pool.run<Row>({ text: LINKS }, values)).map(toEntry);
  }

  failures({ groups, span }: api.FailureCountRequest): Promise<api.FailureCount[]> {
    const keys = [...new Set(groups)];
    const origins = keys.map((key) => groupRef(DEFAULT_QUEUE, key).origin);
    const values = [keys, this.keepMs, span?.[0], span?.[1], origins];
    return this.pool.run({ text: FAILURES }, values);
  }

  private async search(request: api.EntryRequest): Promise<Found> {
    const { text, before, failuresOnly, limit } = request;
    const { origin, group } = groupRef(DEFAULT_QUEUE, text);
    for (const by of request.by) {
      if (by === 'id' && !z.guid().safeParse(text).success) continue;
      const wanted = by === 'group' ? group : storableText(text);
      const values = [origin, wanted, this.keepMs, before, limit];
      const rows = await this.pool.run<Row>({ text: pageOf(by, failuresOnly) }, values);
      if (rows.length === 0) continue;
      const past = rows.filter(({ stored }) => !stored);
      const older = past.length >= limit ? (past[0] as Row).at : null;
      const hasMoreStored = rows.length - past.length > STORED_LISTED;
      return { by, entries: rows.map(toEntry), older, hasMoreStored };
    }
    return { by: null, entries: [], older: null, hasMoreStored: false };
  }
}
