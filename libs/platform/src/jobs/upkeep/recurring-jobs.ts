import { Injectable } from '@nestjs/common';
import { ServiceDataSource } from '../../database/database.js';
import { LibraryPool } from '../../database/library-pool.js';
import { libraryQuery } from '../../database/library-query.js';
import { Loop } from '../../util/loop.js';
import { Jobs } from '../enqueue/jobs.js';
import { Handlers } from '../handlers.js';
import { Recurrence, type Stored, type Verdict } from './recurrence.js';

const MAX_PAUSE_MS = 60_000;

// The clock is read last, so that no tick which another instance has stored is later than it.
const stateOf = (rows: string): string => `
  SELECT coalesce(json_agg(json_build_object(
      'type', type, 'schedule', schedule, 'lastTick', floor(date_part('epoch', last_tick) * 1000 + 0.01)
    ) ORDER BY last_tick DESC, schedule DESC NULLS LAST), '[]') AS stored,
    floor(date_part('epoch', clock_timestamp()) * 1000) AS now
  FROM ${rows}`;

const READ = {
  name: 'read recurring jobs',
  text: stateOf('waybill.recurring_job WHERE type = ANY ($1)'),
};

// The upsert locks the rows, so instances take turns and each tick is enqueued once. A new name
// goes on from the last tick of the job's other names.
const LOCK = `
  WITH locked AS (
    INSERT INTO waybill.recurring_job (type, last_tick)
    SELECT DISTINCT name, coalesce(max(last_tick) OVER (PARTITION BY job), now())
    FROM unnest($1::text[], $2::text[]) AS it (name, job)
    LEFT JOIN waybill.recurring_job ON type = name ORDER BY 1
    ON CONFLICT (type) DO UPDATE SET type = excluded.type
    RETURNING *
  ) ${stateOf('locked')}`;

const ADVANCE = `
  UPDATE waybill.recurring_job SET last_tick = it.settled, schedule = it.text
  FROM json_to_recordset($1) AS it (name text, settled timestamptz, text text) WHERE type = it.name`;

// The row stays, since in a rolling deploy other instances still have the job.
const UNSCHEDULE_OTHERS = `
  UPDATE waybill.recurring_job SET schedule = '' WHERE type IN (
    SELECT type FROM waybill.recurring_job
    WHERE type <> ALL ($1) AND schedule IS DISTINCT FROM '' FOR UPDATE SKIP LOCKED
  )`;

interface State {
  stored: Stored[];
  now: number;
}

type Judged = Verdict & { of: Recurrence };

/** Enqueues recurring jobs at their ticks, in a number of statements that does not grow with theirs. */
@Injectable()
export class RecurringJobs {
  readonly loop = new Loop(RecurringJobs.name, () => this.step());
  private all: Recurrence[] | undefined;
  /** By Postgres's clock. */
  private runningSince = Infinity;
  private unscheduledAt = -Infinity;

  constructor(
    private readonly dataSource: ServiceDataSource,
    private readonly pool: LibraryPool,
    private readonly handlers: Handlers,
    private readonly jobs: Jobs,
  ) {}

  async step(): Promise<number> {
    const all = (this.all ??= this.handlers
      .all()
      .flatMap(({ recurring }) => (recurring ? new Recurrence(recurring) : [])));
    const names = all.flatMap((it) => it.names);
    if (performance.now() - this.unscheduledAt >= MAX_PAUSE_MS / 2) {
      await this.pool.run({ text: UNSCHEDULE_OTHERS }, [names]);
      this.unscheduledAt = performance.now();
    }
    if (all.length === 0) return MAX_PAUSE_MS;

    const state = (await this.pool.run<State>(READ, [names]))[0] as State;
    const readAt = performance.now();
    const judged = this.judge(all, state);
    const due = judged.filter(({ settled }) => settled !== undefined).map(({ of }) => of);
    const done = due.length > 0 ? await this.settle(due) : [];
    const next = [...judged.filter(({ settled }) => settled === undefined), ...done];
    const now = state.now + performance.now() - readAt;
    return Math.max(
      0,
      Math.min(MAX_PAUSE_MS, ...next.map(({ nextAt }) => Math.ceil(nextAt - now))),
    );
  }

  /** Judges them again under a lock, and acts on that. */
  private settle(due: Recurrence[]): Promise<Judged[]> {
    return this.dataSource.transaction('READ COMMITTED', async (tx) => {
      const [state] = await libraryQuery<State>(tx, LOCK, [
        due.flatMap(({ names }) => names),
        due.flatMap(({ names, job }) => names.map(() => job.type)),
      ]);
      const judged = this.judge(due, state as State);
      for (const { of, tick } of judged) if (tick) await this.jobs.enqueue(tx, of.job, { tick });
      const rows = judged.flatMap(({ of: { names, text }, settled }) =>
        settled === undefined
          ? []
          : names.map((name) => ({ name, text, settled: new Date(settled) })),
      );
      if (rows.length > 0) await libraryQuery(tx, ADVANCE, [JSON.stringify(rows)]);
      return judged;
    });
  }

  private judge(jobs: Recurrence[], { stored, now }: State): Judged[] {
    this.runningSince = Math.min(this.runningSince, now);
    return jobs.map((of) => ({ of, ...of.judge(stored, now, this.runningSince) }));
  }
}
