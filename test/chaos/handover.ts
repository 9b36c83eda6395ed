import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../support/until.js';
import { anyInstance, rollingRestart } from './faults.js';
import type { Random } from './random.js';
import type { Instance } from './instance.js';
import type { System } from './system.js';
import type { Timeline } from './timeline.js';

const PATIENCE_MS = 60_000;
const CALM_MS = 6000;

/** Each pulse since $1, with how long its origin had gone without one. */
const GAPS = `
  SELECT * FROM (
    SELECT at, pid, origin,
      date_part('epoch', at - lag(at) OVER earlier) AS seconds,
      epoch <> lag(epoch) OVER earlier AS moved,
      lag(pid) OVER earlier AS previous_pid
    FROM pulse WINDOW earlier AS (PARTITION BY origin ORDER BY at)
  ) AS gap WHERE at > $1`;

/** Whether every origin ran just now in one of $1, and those all hold a fair share of leases. */
const SETTLED = `
  SELECT (
    SELECT count(DISTINCT origin) = 100 FROM pulse
    WHERE at > now() - interval '1 s' AND pid = ANY ($1)
      AND epoch IN (SELECT epoch FROM waybill.lease WHERE owner IS NOT NULL)
  ) AND (
    SELECT count(*) = cardinality($1) AND max(origins) - min(origins) <= 1
    FROM (SELECT count(*) AS origins FROM waybill.lease WHERE groups IS NULL GROUP BY owner) AS share
  ) AS settled`;

const ALL_ELSEWHERE = `
  SELECT count(DISTINCT origin) = 100 AS moved FROM pulse WHERE at > $1 AND pid <> $2`;

/**
 * Times the handovers of `first`, in seconds. It runs under load but before the other faults, and
 * lets the origins settle between its own, so that each figure has one cause.
 */
export async function measureHandovers(
  system: System,
  random: Random,
  timeline: Pick<Timeline, 'during'>,
) {
  const instances = system.instances.first!;
  const row = async (text: string, ...values: unknown[]) =>
    (await system.query('first', text, values))[0];

  async function settle() {
    const pids = instances.map(({ pid }) => pid);
    if (!(await until(async () => (await row(SETTLED, pids)).settled, PATIENCE_MS, 500))) {
      throw new Error(`The origins of "first" did not settle within ${PATIENCE_MS / 1000} s`);
    }
  }

  async function longestPauses(during: () => Promise<unknown>) {
    const since = new Date();
    await during();
    await settle();
    const longest = `max(seconds) FILTER (WHERE NOT moved) AS staying, max(seconds) FILTER (WHERE moved) AS moving`;
    return row(`SELECT ${longest} FROM (${GAPS}) AS gap`, since);
  }

  /** From the fault until the last of the victim's origins runs elsewhere. */
  async function timeToMove(victim: Instance, fault: () => unknown) {
    const [since, pid] = [new Date(), victim.pid];
    await fault();
    const moved = async () => (await row(ALL_ELSEWHERE, since, pid)).moved;
    if (!(await until(moved, PATIENCE_MS, 500))) {
      throw new Error(`The origins of ${victim.name} did not move within ${PATIENCE_MS / 1000} s`);
    }
    const { last } = await row(
      `SELECT max(at) AS last FROM (${GAPS}) AS gap WHERE previous_pid = $2 AND pid <> $2`,
      since,
      pid,
    );
    victim.thaw();
    await victim.start();
    return (last - since.getTime()) / 1000;
  }

  async function timeFault(kind: string, fault: (victim: Instance) => unknown) {
    const victim = anyInstance(system, random, 'first');
    const seconds = await timeline.during(kind, () => timeToMove(victim, () => fault(victim)));
    await settle();
    return seconds;
  }

  await fetch(`${instances[0]?.url}/pulses`, { method: 'POST' });
  await sleep(CALM_MS / 2);
  await settle();
  const calm = await longestPauses(() => sleep(CALM_MS / 2));
  const rolling = await longestPauses(() =>
    timeline.during('rolling-restart', () => rollingRestart(system, 'first', PATIENCE_MS)),
  );
  const afterKill = await timeFault('kill', (victim) => victim.end('SIGKILL'));
  const afterFreeze = await timeFault('freeze-in-commit', (victim) => victim.freezeInCommit());

  return {
    calmPause: calm.staying as number,
    stayingPause: rolling.staying as number,
    movingPause: rolling.moving as number,
    afterKill,
    afterFreeze,
  };
}
