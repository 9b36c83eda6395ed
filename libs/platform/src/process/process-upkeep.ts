import { Injectable } from '@nestjs/common';
import { LibraryPool } from '../database/library-pool.js';
import { Upkeep } from '../jobs/upkeep/upkeep.js';
import { Metrics } from '../observability/metrics.js';
import { Loop } from '../util/loop.js';
import { StepRoutes } from './step-routes.js';

const PAGE = 5000;
const PAUSE_MS = 5000;

const FORGET = {
  name: 'forget processes',
  text: `
    WITH forgotten AS (
      DELETE FROM waybill.process WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM waybill.process
        WHERE name = $1 AND ended_at <= coalesce($3, now()) - $2 * interval '1 ms'
        ORDER BY ended_at LIMIT ${PAGE} FOR UPDATE SKIP LOCKED
      )) RETURNING 1
    )
    SELECT count(*)::int FROM forgotten`,
};

// It writes nothing while there is one row for each name.
const FOLD = {
  name: 'fold process counts',
  text: `
    WITH page AS MATERIALIZED (
      SELECT seq, name FROM waybill.process_count ORDER BY seq LIMIT ${PAGE}
    ), folded AS (
      DELETE FROM waybill.process_count WHERE seq = ANY (ARRAY(
        SELECT seq FROM waybill.process_count WHERE seq = ANY (ARRAY(SELECT seq FROM page))
          AND (SELECT count(*) > count(DISTINCT name) FROM page)
        FOR UPDATE SKIP LOCKED
      )) RETURNING name, running
    ), sums AS (
      INSERT INTO waybill.process_count (name, running) SELECT name, sum(running) FROM folded GROUP BY name
    )
    SELECT count(*)::int FROM folded`,
};

const MEASURE = {
  name: 'measure processes',
  text: `
    SELECT (SELECT coalesce(sum(running), 0)::float8 FROM waybill.process_count WHERE name = $1) AS running,
      greatest(date_part('epoch', now() - (
        SELECT started_at FROM waybill.process WHERE name = $1 AND ended_at IS NULL
        ORDER BY started_at LIMIT 1
      )), 0) AS oldest`,
};

/** Forgets ended processes and measures the running ones, at a cost that does not grow with their number. */
@Injectable()
export class ProcessUpkeep {
  constructor(
    private readonly pool: LibraryPool,
    private readonly routes: StepRoutes,
    private readonly metrics: Metrics,
    upkeep: Upkeep,
  ) {
    upkeep.add(new Loop(ProcessUpkeep.name, () => this.step()));
  }

  async step(): Promise<number> {
    if (this.routes.processes.size === 0) return Infinity;
    const hasMore = await this.forget();
    const [folded] = await this.pool.run<{ count: number }>(FOLD);
    if (folded?.count === PAGE) return 0;
    for (const process of this.routes.processes.keys()) {
      const [row] = await this.pool.run<{ running: number; oldest: number }>(MEASURE, [process]);
      this.metrics
        .gauge('processes_running', 'Processes that have not ended, in the whole service', [
          'process',
        ])
        .set({ process }, row?.running ?? 0);
      this.metrics
        .gauge('process_oldest_seconds', 'Age of the oldest running process', ['process'])
        .set({ process }, row?.oldest ?? 0);
    }
    return hasMore ? 0 : PAUSE_MS;
  }

  /** Deletes a page of the processes whose time is over as of `now`. Tells whether there may be more. */
  async forget(now?: Date): Promise<boolean> {
    let hasMore = false;
    // `keepFor` is in the definition, so the rows of a process that has no steps any more stay.
    for (const { name, keepForMs } of this.routes.processes.values()) {
      const values = [name, keepForMs, now?.toISOString()];
      const [row] = await this.pool.run<{ count: number }>(FORGET, values);
      hasMore ||= row?.count === PAGE;
    }
    return hasMore;
  }
}
