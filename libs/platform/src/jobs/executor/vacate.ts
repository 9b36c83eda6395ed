import { settlesWithin } from '../../util/promises.js';
import { JobLostError } from '../errors.js';
import type { Vacating } from '../leases/handovers.js';
import type { Lease } from '../leases/lease-keeper.js';
import type { Run } from './runner.js';

/** How long an origin waits for the relay, whose sends the fence cannot stop. */
const BUILT_IN_MS = 1000;
/** How long a handover waits for outcomes to be stored. The fence makes it safe to go on. */
const STORE_OUTCOME_MS = 1000;

export interface Running {
  run: Run;
  /** Resolves once the applier has its outcomes. */
  ended: Promise<void>;
}

/**
 * Follows what runs under leases that are ending, and aborts it after `graceMs`. `applied` resolves
 * once the outcomes of those runs, and of all that ended before them, are stored.
 */
export function vacate(
  leases: Lease[],
  running: Running[],
  graceMs: number,
  applied: (runs: Running[]) => Promise<void>,
): Vacating {
  const ending = new Set(leases);
  const affected = running.filter(({ run }) => run.batch.some((it) => ending.has(it.group.lease)));
  const builtIn = affected.filter(({ run }) => run.handler.builtIn);
  const busy = new Set(affected.filter(({ run }) => !run.handler.builtIn));
  for (const it of busy) void applied([it]).then(() => busy.delete(it));

  const finish = async (runs: Running[], withinMs: number): Promise<void> => {
    const stored = applied(runs);
    if (await settlesWithin(stored, withinMs)) return;
    const reason = new JobLostError('This instance has given up the job; its next owner runs it');
    for (const { run } of runs) run.attempt.abort(reason);
    await settlesWithin(stored, STORE_OUTCOME_MS);
  };
  return {
    ready: finish(builtIn, Math.min(graceMs, BUILT_IN_MS)),
    ended: finish([...busy], graceMs).then(() => busy.clear()),
    busyGroups: (lease) =>
      [...busy].flatMap(({ run }) =>
        run.batch.flatMap(({ group }) => (group.lease === lease ? group.id : [])),
      ),
  };
}
