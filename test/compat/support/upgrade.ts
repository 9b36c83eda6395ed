import { join } from 'node:path';
import { restore } from './dump.js';
import { query, type Lab } from './lab.js';
import { readJson, readText } from './releases.js';
import { createLedgerTopics, SERVICES, startSystem } from './system.js';

/** Long enough for backoffs and short delays to end, and for several hourly ticks to be missed. */
const DOWNTIME_MS = 3 * 3600_000;

/** Starts the code in `root` on a release's databases, as if they had been dumped three hours ago. */
export async function upgrade(
  lab: Lab,
  folder: string,
  root: string,
  program = join(folder, 'program'),
  env = {},
) {
  const stored = readJson(folder, 'stored.json');
  const shiftMs = Date.now() - DOWNTIME_MS - Date.parse(stored.dumpedAt);
  const databases: Record<string, string> = {};
  for (const name of SERVICES) {
    databases[name] = await lab.createDatabase();
    await restore(databases[name], readText(folder, `databases/${name}.sql`), shiftMs);
  }
  const [{ last_tick: lastTick }] = await query(
    databases.ledger!,
    'SELECT last_tick FROM waybill.recurring_job',
  );

  // As after a crash between the store and the commit of its offsets, all of them come again.
  await createLedgerTopics(lab);
  await lab.producer.send({ topic: 'ledger-in', messages: stored.messages });
  const apps = await startSystem(lab, { root, program, databases, env });
  return { stored, shiftMs, lastTick, databases, apps };
}
