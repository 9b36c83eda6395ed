import { Command } from 'commander';
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { checkOut, commitOf, GUEST } from './support/checkout.js';
import { openLab, runIn, type Lab } from './support/lab.js';
import { CHECKSUMS, checksumsOf, filesUnder, releaseNamed } from './support/releases.js';
import { seed } from './support/seed.js';
import { readTransport } from './support/system.js';
import { upgrade } from './support/upgrade.js';
import * as facts from './surface/facts.js';
import { servedSchemas } from './surface/schemas.js';
import * as types from './surface/typescript.js';

const command = new Command('npm run compat:record --')
  .description("Runs a release's own code, and keeps what it produces in test/compat/releases.")
  .argument('<ref>', 'the released commit or tag')
  .parse();

const commit = await commitOf(command.args[0]!).catch((error) => command.error(error.message));
const { name, folder } = releaseNamed(commit.slice(0, 7));
if (existsSync(folder)) command.error(`${name} is recorded already, and a record never changes.`);

const root = await checkOut(commit, {
  program: 'test/compat/program',
  surface: 'test/compat/surface',
});
const [program, scripts] = [join(root, GUEST, 'program'), join(root, GUEST, 'surface')];
const draft = await mkdtemp(join(tmpdir(), 'waybill-record-'));

async function write(file: string, text: string) {
  await mkdir(dirname(join(draft, file)), { recursive: true });
  await writeFile(join(draft, file), text);
}

async function inLab<T>(work: (lab: Lab) => Promise<T>) {
  const lab = await openLab();
  return work(lab).finally(lab.close);
}

async function recordTypes() {
  const files = filesUnder(program).map((file) => join(program, file));
  const entries = types.entryPoints(join(root, types.LIBRARY));
  const compiled = types.compile(root, [...files, ...entries.values()]);
  const unused = types.unusedExports(compiled, entries, files).map((it) => `It does not use ${it}`);
  const problems = [...types.errorsIn(compiled, files), ...unused];
  if (problems.length > 0) throw new Error(`Update test/compat/program:\n${problems.join('\n')}`);
  await cp(program, join(draft, 'program'), { recursive: true });
  for (const [file, text] of types.declarationsOf(root)) await write(`types/${file}`, text);
}

async function recordDatabases(lab: Lab) {
  const tour = await runIn(root, [join(program, 'tour.ts')], {
    POSTGRES_URL: await lab.createDatabase(),
  });
  if (tour.failed) throw new Error(`test/compat/program fails on ${name}:\n${tour.all}`);
  const { dumps, stored } = await seed(lab, root, program);
  for (const [service, sql] of Object.entries(dumps)) await write(`databases/${service}.sql`, sql);
  await write('stored.json', `${JSON.stringify(stored, null, 2)}\n`);
}

/** The release starts on its own dumps, as later code will, so that both show the same metrics. */
async function recordSurface(lab: Lab) {
  const { apps, stored } = await upgrade(lab, draft, root, program, { LOG_LEVEL: 'debug' });
  const found = [
    ...(await facts.settingFacts(root, scripts)),
    ...(await facts.commandFacts(root, scripts)),
  ];
  await lab.waitFor('the sample to catch up', async () => {
    const { status } = await readTransport(apps.gateway!, stored.transports.unannounced.id);
    return status === 'IN_TRANSIT';
  });
  found.push(...(await facts.servedRoutes(apps, facts.announcedRoutes(apps))));
  found.push(...(await facts.metricFacts(root, apps)));
  await write('surface.txt', `${[...new Set(found)].sort().join('\n')}\n`);
  for (const [app, schema] of Object.entries(await servedSchemas(apps))) {
    await write(`schemas/${app}.graphql`, `${schema.trimEnd()}\n`);
  }
}

try {
  await recordTypes();
  await inLab(recordDatabases);
  await inLab(recordSurface);
  await write('COMMIT', `${commit}\n`);
  await write(CHECKSUMS, checksumsOf(draft));
  await cp(draft, folder, { recursive: true });
  console.log(`Recorded ${name} in ${folder}. Commit the folder, and never edit it.`);
} finally {
  await rm(draft, { recursive: true });
}
