import { Command } from 'commander';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { numberBetween } from '../support/options.js';
import { checkOut, commitOf, GUEST } from './support/checkout.js';
import { call, openLab, query, type App, type Lab } from './support/lab.js';
import { readText, releases, type Release } from './support/releases.js';
import { createLedgerTopics, entriesIn, jobsOf } from './support/system.js';

const KEYS = 200;
const PER_ROUND = 20;
const ROUND_MS = 100;
/** The load waits beyond this many unfinished jobs, or a slow machine would never catch up. */
const MOST_BEHIND = 1500;
/** Each message is handled, becomes a job, is published, and is handled again. */
const STAGES = ['message:ledger-in', 'step', 'message:ledger-out'];

const command = new Command('npm run test:rolling --')
  .description("Runs each release beside today's code under load. Exits with 1 if work goes wrong.")
  .option('--seconds <s>', 'how long each phase lasts', numberBetween(1, 600), 8)
  .parse();
const { seconds } = command.opts();

/** Sends numbered messages until it is stopped. Some have no ce_id, and the others are sent again later. */
function startLoad({ producer }: Lab, countDone: () => Promise<number>) {
  let [sent, done] = [0, 0];
  let stopped = false;
  const messageAt = (index: number) => {
    const item = { key: `key-${index % KEYS}`, n: Math.floor(index / KEYS), forward: true };
    const headers = index % 3 === 0 ? {} : { ce_id: `id-${index}` };
    return { key: item.key, value: JSON.stringify(item), headers };
  };
  const sending = (async () => {
    while (!stopped) {
      await sleep(ROUND_MS);
      if (sent * STAGES.length - done > MOST_BEHIND) {
        done = await countDone();
        continue;
      }
      const fresh = Array.from({ length: PER_ROUND }, (_, i) => messageAt(sent + i));
      // From halfway back, so that one version must know an id that the other stored.
      const repeats = [messageAt(sent / 2)].filter(({ headers }) => headers.ce_id);
      await producer.send({ topic: 'ledger-in', messages: [...fresh, ...repeats] });
      sent += PER_ROUND;
    }
  })();
  return async () => {
    stopped = true;
    await sending;
    return sent;
  };
}

function judge(entries: { type: string; key: string; n: number }[], sent: number) {
  const seen = new Set<string>();
  const highest = new Map<string, number>();
  let [doubled, reordered] = [0, 0];
  for (const { type, key, n } of entries.filter((it) => STAGES.includes(it.type))) {
    const line = `${type} ${key}`;
    if (seen.has(`${line} ${n}`)) doubled++;
    else if (n < (highest.get(line) ?? 0)) reordered++;
    else highest.set(line, n);
    seen.add(`${line} ${n}`);
  }
  return { lost: sent * STAGES.length - seen.size, doubled, reordered };
}

async function roll(lab: Lab, { name, folder }: Release, checkout: string) {
  const env = { DATABASE_URL: await lab.createDatabase() };
  const startReleased = () => lab.start(checkout, join(GUEST, 'program/main.ts'), env);
  const startToday = () => lab.start(resolve('.'), join(folder, 'program/main.ts'), env);
  const select = (text: string, ...values: unknown[]) => query(env.DATABASE_URL, text, values);
  const countDone = async () =>
    (await select('SELECT count(*)::int FROM entry WHERE type = ANY ($1)', STAGES))[0].count;

  /** Lasts until the apps share the origins and each has run every stage, and then a while. */
  async function phase(title: string, ...apps: App[]) {
    console.log(`${name}: ${title}`);
    const ids = apps.map((app) => /"instanceId":"(.+?)"/.exec(app.output())![1]);
    await lab.waitFor(`the origins to be shared out: ${title}`, async () => {
      const { owners } = await call(`${apps[0]!.url}/ops/overview`);
      return ids.every((id) => owners.includes(id)) && owners.every((id) => ids.includes(id));
    });
    const [{ before }] = await select('SELECT coalesce(max(serial), 0) AS before FROM entry');
    await sleep(seconds * 1000);
    await lab.waitFor(`each instance to work: ${title}`, async () => {
      const recent = await select(
        'SELECT DISTINCT instance, type FROM entry WHERE serial > $1',
        before,
      );
      const did = (id, stage) => recent.some((it) => it.instance === id && it.type === stage);
      return ids.every((id) => STAGES.every((stage) => did(id, stage)));
    });
  }

  await createLedgerTopics(lab);
  const first = await startReleased();
  const stopLoad = startLoad(lab, countDone);
  try {
    await phase('the release alone', first);
    const second = await startToday();
    await phase("today's code migrates, and joins it", first, second);
    await first.stop();
    await phase('the release has stopped', second);
    const third = await startReleased();
    await phase('the release comes back, as in a rollback', second, third);
    await third.stop('SIGKILL');
    await phase('the release has been killed', second);

    const sent = await stopLoad();
    const waiting = async () => (await jobsOf(second, { state: 'waiting' })).length;
    const drained = async () => (await countDone()) >= sent * STAGES.length && !(await waiting());
    await lab.waitFor('the last job', drained).catch((error) => console.error(error.message));
    const entries = await entriesIn(env.DATABASE_URL);
    const outcome = { ...judge(entries, sent), stillWaiting: await waiting() };
    console.log(`${name}: ${JSON.stringify({ sent, ...outcome })}`);
    return Object.values(outcome).every((count) => count === 0);
  } finally {
    await stopLoad();
  }
}

for (const release of releases()) {
  const ref = readText(release.folder, 'COMMIT').trim();
  const commit = await commitOf(ref).catch((error) => command.error(error.message));
  const checkout = await checkOut(commit, { program: join(release.folder, 'program') });
  const lab = await openLab();
  if (!(await roll(lab, release, checkout).finally(lab.close))) process.exitCode = 1;
}
