import { DEFAULT_QUEUE, groupRef } from '../../jobs/job.js';
import type { ProcessReport } from '../api/index.js';
import type { OpsPool } from '../ops-pool.js';

const ITS_TIMERS = `(origin, queue, group_key) = ($1, 'process:' || process.name, $2)
  AND split_part(type, ':', 3) = 'timer'`;

const READ = `
  SELECT name, status, state, to_json(started_at) AS "startedAt", to_json(ended_at) AS "endedAt", (
    SELECT coalesce(json_agg(
      json_build_object('name', split_part(type, ':', 4), 'jobId', id, 'dueAt', due_at)
      ORDER BY due_at NULLS FIRST
    ), '[]')
    FROM (
      SELECT type, id, due_at FROM waybill.delayed_job WHERE ${ITS_TIMERS}
      UNION ALL SELECT type, id, NULL FROM waybill.job WHERE ${ITS_TIMERS}
    ) AS timer
  ) AS timers
  FROM waybill.process WHERE (origin, group_key) = ($1, $2) ORDER BY name`;

export function readProcesses(pool: OpsPool, id: string): Promise<ProcessReport[]> {
  const { origin, group } = groupRef(DEFAULT_QUEUE, id);
  return pool.run<ProcessReport>({ text: READ }, [origin, group]);
}
