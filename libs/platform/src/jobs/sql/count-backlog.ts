import type { StatementPool } from '../../database/statement-pool.js';
import { ORIGINS } from '../job.js';
import { IN_ITS_GROUP } from './columns.js';
import { EXACT_ROWS, sampleRows, type SampledTable } from './sample-rows.js';

/** The jobs of one type, in the whole service. */
export interface TypeBacklog {
  type: string;
  total: number;
  /** Those in groups where nothing is failing. */
  runnable: number;
  /** Groups whose head has failed and will be tried again. */
  retrying: number;
  /** Groups that wait for an operator. */
  blocked: number;
  delayed: number;
  dead: number;
  oldestSeconds: number;
  /** The figures that come from a sample. `waiting` stands for `total` and `runnable`. */
  estimated?: ('waiting' | 'retrying' | 'blocked' | 'delayed' | 'dead' | 'oldestSeconds')[];
}

/** A larger job counts towards the storage limit as several, so that the limit bounds bytes too. */
export const JOB_BYTES = 2000;

/** The same, with what the storage limit goes by. */
export interface CountedBacklog extends TypeBacklog {
  /** Like `total`, but a job counts once for each `JOB_BYTES` that it has, and at least once. */
  size: number;
}

export interface BacklogCount {
  types: CountedBacklog[];
  /** It goes for every type, also for one of which the sample held no job. */
  estimated: NonNullable<TypeBacklog['estimated']>;
}

export interface DelayedCount {
  types: { type: string; jobs: number }[];
  isExact: boolean;
  pages: number;
  /** By `performance.now()`. */
  at: number;
}

const DELAYED_ESTIMATE_MS = 30_000;
// A long job's age counts from its last checkpoint. `octet_length` reads a value's header, and not the value.
const JOB_COLUMNS = `origin, queue, group_key, type, coalesce(checkpointed_at, created_at) AS created_at,
  run_at, error IS NOT NULL AS failed,
  octet_length(payload) + coalesce(octet_length(meta), 0) + coalesce(octet_length(raw), 0) AS bytes`;

// The blocked ones first.
const FAILED = `FROM waybill.job WHERE error IS NOT NULL ORDER BY run_at DESC`;

const JOBS: SampledTable = {
  name: 'job',
  columns: JOB_COLUMNS,
  order: 'origin, queue, group_key, seq',
  always: [
    `SELECT ctid, ${JOB_COLUMNS} ${FAILED} LIMIT ${EXACT_ROWS}`,
    // So that beside one long line, the other origins are still counted exactly.
    `SELECT first.* FROM generate_series(0, ${ORIGINS - 1}) AS n, LATERAL (
      SELECT ctid, ${JOB_COLUMNS} FROM waybill.job WHERE origin = n
      ORDER BY queue, group_key, seq LIMIT ${EXACT_ROWS / ORIGINS}
    ) AS first`,
  ],
};

const DELAYED: SampledTable = { name: 'delayed_job', columns: 'type', order: 'type, due_at, seq' };

// The newest are counted from a round number on, so that each new one raises the count for an alert.
const ROUND = EXACT_ROWS / 2;
const DEAD: SampledTable = {
  name: 'dead_job',
  columns: 'type',
  order: 'seq',
  always: [
    `SELECT ctid, type FROM waybill.dead_job
    WHERE seq > (SELECT (seq / ${ROUND} - 1) * ${ROUND} FROM waybill.dead_job ORDER BY seq DESC LIMIT 1)
    ORDER BY seq LIMIT ${EXACT_ROWS}`,
  ],
};

const MANY_FAILED = {
  name: 'many failed',
  text: `SELECT ${FAILED} OFFSET ${EXACT_ROWS} LIMIT 1`,
};

// Whether the group of `it` is failing: from the list of those that are, or if that is long, from its head.
const AMONG_FAILED = `(origin, queue, group_key) IN (SELECT origin, queue, group_key ${FAILED} LIMIT ${EXACT_ROWS})`;
const HEAD_FAILED = `failed OR (SELECT error IS NOT NULL FROM waybill.job WHERE ${IN_ITS_GROUP} ORDER BY seq LIMIT 1)`;

const countOf = (jobs: string, dead: string, isFailing: string): string => `
  WITH waiting AS MATERIALIZED (
    SELECT *, ${isFailing} AS failing FROM (${jobs}) AS it
  ), types AS (
    SELECT type, sum(total) AS total, sum(runnable) AS runnable, sum(size) AS size,
      sum(retrying) AS retrying, sum(blocked) AS blocked, sum(delayed) AS delayed, sum(dead) AS dead,
      greatest(date_part('epoch', now() - min(oldest)), 0) AS "oldestSeconds"
    FROM (
      SELECT type, sum(weight) AS total, sum(weight * (NOT failing)::int) AS runnable,
        sum(weight::bigint * greatest(1, bytes / ${JOB_BYTES})) AS size,
        sum(weight * (failed AND run_at IS DISTINCT FROM 'infinity')::int) AS retrying,
        sum(weight * (run_at IS NOT DISTINCT FROM 'infinity')::int) AS blocked,
        0 AS delayed, 0 AS dead, min(created_at) AS oldest
      FROM waiting GROUP BY type
      UNION ALL SELECT type, 0, 0, 0, 0, 0, jobs, 0, NULL FROM unnest($1::text[], $2::float8[]) AS it (type, jobs)
      UNION ALL SELECT type, 0, 0, 0, 0, 0, 0, sum(weight), NULL FROM (${dead}) AS it GROUP BY type
    ) AS parts GROUP BY type
  )
  SELECT coalesce(json_agg(types), '[]') AS types FROM types`;

/**
 * Many delayed jobs are normal for an idle service, and no limit goes by their number. So the `last`
 * estimate stands for a while, unless the table has grown.
 */
export async function countDelayed(
  pool: StatementPool,
  last?: DelayedCount,
): Promise<DelayedCount> {
  const at = performance.now();
  const { rows, isExact, pages } = await sampleRows(pool, DELAYED);
  const isLikeLast = !isExact && last?.isExact === false && last.pages === pages;
  if (isLikeLast && at - last.at < DELAYED_ESTIMATE_MS) return last;
  const text = `SELECT type, sum(weight)::float8 AS jobs FROM (${rows}) AS it GROUP BY type`;
  return { types: await pool.run({ text }), isExact, pages, at };
}

/** Reads a bounded number of rows, so its figures for a large table are estimates. */
export async function countBacklog(
  pool: StatementPool,
  delayed: DelayedCount,
): Promise<BacklogCount> {
  const jobs = await sampleRows(pool, JOBS);
  const dead = await sampleRows(pool, DEAD);
  const manyFailed = (await pool.run(MANY_FAILED)).length > 0;
  const text = countOf(jobs.rows, dead.rows, manyFailed ? HEAD_FAILED : AMONG_FAILED);
  const [count] = await pool.run<BacklogCount>({ text }, [
    delayed.types.map((it) => it.type),
    delayed.types.map((it) => it.jobs),
  ]);

  const estimated: BacklogCount['estimated'] = [];
  if (!jobs.isExact) estimated.push('waiting', 'oldestSeconds');
  if (!jobs.isExact && manyFailed) estimated.push('retrying', 'blocked');
  if (!delayed.isExact) estimated.push('delayed');
  if (!dead.isExact) estimated.push('dead');
  return { ...(count as BacklogCount), estimated };
}
