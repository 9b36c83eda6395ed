import { setTimeout } from 'node:timers/promises';
import type { QueryRunner } from 'typeorm';

const POLL_MS = 250;
const PATIENCE_MS = 15_000;

const LIVING = `
  SELECT id, expires_at::text AS until FROM waybill.instance WHERE expires_at > clock_timestamp()
  ORDER BY id`;

/**
 * The first step of a migration that earlier releases cannot run beside. An instance that was just
 * killed looks alive until its leases end, so one that does not renew them is waited for.
 */
export async function refuseBesideInstances(runner: QueryRunner): Promise<void> {
  // A snapshot would show no renewal.
  await runner.query('SET TRANSACTION ISOLATION LEVEL READ COMMITTED');
  const read = (): Promise<{ id: string; until: string }[]> => runner.manager.query(LIVING);
  const first = await read();
  const seen = new Map(first.map(({ id, until }) => [id, until]));
  const deadline = performance.now() + PATIENCE_MS;
  for (let living = first; living.length > 0; living = await read()) {
    if (living.some(({ id, until }) => seen.get(id) !== until) || performance.now() > deadline) {
      throw new Error(
        'An instance of an earlier release is running on this database ' +
          `(${living.map(({ id }) => id).join(', ')}), and could not work with the new tables. ` +
          'Stop every instance of the service, and then start this release.',
      );
    }
    await setTimeout(POLL_MS);
  }
}
