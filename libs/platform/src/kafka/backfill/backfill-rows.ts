import type { EntityManager } from 'typeorm';
import { libraryQuery } from '../../database/library-query.js';
import type { StatementPool } from '../../database/statement-pool.js';
import { storedKey } from '../../jobs/timers.js';
import type { Key } from './source-table.js';

// A backfill's place is kept apart from its job, so that it outlasts a stop and the end. Every
// transaction locks this row before the job's.

/** How far a backfill has come. */
export interface Place {
  done: number;
  /** Null until the job has surveyed the table. */
  total: number | null;
  after: Key | null;
  last: Key | null;
}

export interface BackfillRow extends Place {
  rate: number;
  startedAt: string;
  finishedAt: string | null;
  hasJob: boolean;
  /** Why its job's last attempt failed. */
  error: string | null;
}

const READ = {
  name: 'read backfill',
  text: `
    SELECT rate, done::float8, total::float8, after_key AS after, last_key AS last,
      to_json(started_at) AS "startedAt", to_json(finished_at) AS "finishedAt",
      job.id IS NOT NULL AS "hasJob", error
    FROM waybill.backfill LEFT JOIN (
      SELECT id, error FROM waybill.job WHERE (timer, type) = ($2, $3)
      UNION ALL SELECT id, NULL FROM waybill.delayed_job WHERE (timer, type) = ($2, $3)
    ) AS job ON true
    WHERE topic = $1 LIMIT 1`,
};

const FORGET = 'DELETE FROM waybill.backfill WHERE topic = $1 AND ($2 OR finished_at IS NOT NULL)';

const BEGIN = `
  INSERT INTO waybill.backfill AS known (topic, rate) VALUES ($1, coalesce($2::int, $3))
  ON CONFLICT (topic) DO UPDATE SET rate = coalesce($2, known.rate)`;

const SAVE = `
  UPDATE waybill.backfill SET (done, total, after_key, last_key) = ($2, $3, $4, $5) WHERE topic = $1`;

const FINISH = `
  UPDATE waybill.backfill SET total = done, finished_at = clock_timestamp()
  WHERE topic = $1 AND finished_at IS NULL`;

/** Names both the type and the queue. The job is a timer whose key is the topic's name. */
export function backfillJobType(topic: string): string {
  return `backfill:${topic}`;
}

export async function readBackfill(
  pool: StatementPool,
  topic: string,
): Promise<BackfillRow | undefined> {
  return (await pool.run<BackfillRow>(READ, [topic, storedKey(topic), backfillJobType(topic)]))[0];
}

/** Keeps the place and the rate of one that is not finished, but for what is given. */
export async function beginBackfill(
  tx: EntityManager,
  topic: string,
  { restart = false, rate }: { restart?: boolean; rate?: number },
  defaultRate: number,
): Promise<void> {
  await libraryQuery(tx, FORGET, [topic, restart]);
  await libraryQuery(tx, BEGIN, [topic, rate ?? null, defaultRate]);
}

export async function savePlace(tx: EntityManager, topic: string, place: Place): Promise<void> {
  await libraryQuery(tx, SAVE, [topic, place.done, place.total, place.after, place.last]);
}

export async function finishBackfill(tx: EntityManager, topic: string): Promise<void> {
  await libraryQuery(tx, FINISH, [topic]);
}
