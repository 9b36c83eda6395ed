import { Command } from 'commander';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { seed } from './seed/seed.js';
import { checkOut, commitOf } from './support/checkout.js';
import { openLab } from './support/lab.js';
import { CHECKSUMS, checksumsOf, releaseNamed } from './support/releases.js';

const command = new Command('npm run compat:record --')
  .description("Runs a release's own code, and keeps what it stores in test/compat/releases.")
  .argument('<ref>', 'the released commit or tag')
  .parse();

const commit = await commitOf(command.args[0]!).catch((error) => command.error(error.message));
const { name, folder } = releaseNamed(commit.slice(0, 7));
if (existsSync(folder)) command.error(`${name} is recorded already, and a record never changes.`);

const root = await checkOut(commit);
const lab = await openLab();
const { dumps, stored } = await seed(lab, root).finally(lab.close);

await mkdir(join(folder, 'databases'), { recursive: true });
for (const [service, sql] of Object.entries(dumps)) {
  await writeFile(join(folder, `databases/${service}.sql`), sql);
}
await writeFile(join(folder, 'stored.json'), `${JSON.stringify(stored, null, 2)}\n`);
await writeFile(join(folder, 'COMMIT'), `${commit}\n`);
await writeFile(join(folder, CHECKSUMS), checksumsOf(folder));
console.log(`Recorded ${name} in ${folder}. Commit the folder, and never edit it.`);
