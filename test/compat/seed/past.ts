// The ledger's last five days: its ids spread over the inbox's tables, and early messages grow old.
import { execa } from 'execa';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { checkOut, commitOf } from '../support/checkout.js';
import { shiftTimes } from '../support/dump.js';
import { call, query, type App, type Lab } from '../support/lab.js';
import { entriesIn, PROGRAM, sendNotes } from '../support/system.js';
import { notes, waitForStates } from './errands.js';

const HOUR_MS = 3600_000;

/** Release 0.1.0, with the ledger that it was recorded with. */
async function firstRelease() {
  const root = await checkOut(await commitOf('aa59faf'));
  await mkdir(join(root, 'test/first'), { recursive: true });
  for (const file of ['main.ts', 'ledger.ts']) {
    const { stdout } = await execa`git show b77b114:test/compat/releases/aa59faf/program/${file}`;
    await writeFile(join(root, 'test/first', file), stdout);
  }
  return root;
}

/** Returns the messages that were handled, whose ids the inbox must go on knowing. */
export async function seedPast(lab: Lab, root: string, env: { DATABASE_URL: string }) {
  const database = env.DATABASE_URL;
  const messages: object[] = [];

  /** Runs the ledger, and then lets `hours` pass. */
  async function period(hours: number, work: (ledger: App) => Promise<unknown>, app?: App) {
    const ledger = app ?? (await lab.start(root, `${PROGRAM}/main.ts`, env));
    await work(ledger);
    await ledger.stop();
    await shiftTimes(database, -hours * HOUR_MS);
  }

  /** One message is known by its id, and the other by its place and time. */
  async function receive(key: string) {
    const pair = [{ ce_id: key }, {}].map((headers, index) => ({
      partition: 1,
      timestamp: String(Date.UTC(2025, 0, 1 + messages.length + index)),
      key,
      value: JSON.stringify({ key, n: index + 1 }),
      headers,
    }));
    messages.push(...pair);
    await lab.producer.send({ topic: 'ledger-in', messages: pair });
    await lab.waitFor(key, async () => {
      return (await entriesIn(database)).filter((it) => it.key === key).length === 2;
    });
  }

  async function fillGeneration(generation: number) {
    const text = 'SELECT generation FROM waybill.inbox_generation WHERE closed_at IS NULL';
    await lab.waitFor(`generation ${generation} to open`, async () => {
      return (await query(database, text))[0].generation === generation;
    });
    await receive(`generation-${generation}`);
  }

  const first = await lab.start(await firstRelease(), 'test/first/main.ts', env);
  await period(0, () => receive('first-release'), first);

  // A generation is open for a third of the seven days' retention.
  await period(57, async (ledger) => {
    await fillGeneration(0);
    await sendNotes(lab, notes('early-dead', 1));
    await waitForStates(lab, ledger, { 'early-dead': 'delayed' });
  });
  await period(35, async (ledger) => {
    await fillGeneration(1);
    // Their wait ends while the start is blocked, so they join the group behind a newer message.
    await sendNotes(lab, notes('early-overtaken', 1, 2));
    await waitForStates(lab, ledger, { 'early-overtaken': 'delayed delayed' });
    await call(`${ledger.url}/errands`, { key: 'early-overtaken', n: 0, fault: 'permanent' });
    await sendNotes(lab, notes('early-overtaken', 3));
    await waitForStates(lab, ledger, { 'early-overtaken': 'blocked delayed delayed waiting' });
  });
  // Two hours of its day are left, so its wait ends while the service is down for the upgrade.
  await period(22, async (ledger) => {
    await sendNotes(lab, notes('early-expiring', 1));
    await waitForStates(lab, ledger, { 'early-expiring': 'delayed' });
  });
  await period(0, () => fillGeneration(2));
  return messages;
}
