// The programs that tests run besides Kafka and Postgres: the installed ones, else the system's
// packages, unpacked into the cache.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { installedBinaries } from '../../tools/stack/postgres-binaries.js';
import { unpackedProgram, unpackPackage } from './debian-packages.js';

const POSTGRES = { apt: 'postgresql', brew: 'postgresql', inPackage: 'usr/lib/postgresql' };

const PROGRAMS = {
  chromium: { apt: 'chromium', brew: 'google-chrome', inPackage: 'usr/lib/chromium' },
  kcat: { apt: 'kcat', brew: 'kcat', inPackage: 'usr/bin' },
  openssl: { apt: 'openssl', brew: 'openssl', inPackage: 'usr/bin' },
  pgbouncer: { apt: 'pgbouncer', brew: 'pgbouncer', inPackage: 'usr/sbin' },
  ps: { apt: 'procps', brew: 'procps', inPackage: '.' },
  // pg_dump refuses a newer server, so a test that dumps runs the server from the same folder.
  initdb: POSTGRES,
  postgres: POSTGRES,
  pg_dump: POSTGRES,
  pg_restore: POSTGRES,
  psql: POSTGRES,
};

type Name = keyof typeof PROGRAMS;

const BROWSERS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const MAC_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

/** The path of a program, which is downloaded first if this machine lacks it. */
export async function program(name: Name): Promise<string> {
  await providePrograms([name]);
  return (await find(name))!;
}

/** Gets what is missing, or fails with one list of what to install. */
export async function providePrograms(names = Object.keys(PROGRAMS) as Name[]) {
  const failures = new Map<(typeof PROGRAMS)[Name], string>();
  for (const name of names) {
    const source = PROGRAMS[name];
    if (failures.has(source) || (await find(name))) continue;
    const together = Object.keys(PROGRAMS).filter((other) => PROGRAMS[other] === source);
    console.log(`The tests need ${source.apt}, which is downloaded on first use.`);
    await unpackPackage(source.apt, source.inPackage, together).catch((error) =>
      failures.set(source, error.message),
    );
  }
  if (failures.size === 0) return;
  const missing = [...failures.keys()];
  throw new Error(
    [
      'The tests need programs that could not be downloaded. Install them, and run the tests again:',
      `  Debian or Ubuntu: sudo apt install ${missing.map(({ apt }) => apt).join(' ')}`,
      `  macOS: brew install ${missing.map(({ brew }) => brew).join(' ')}`,
      ...new Set(failures.values()),
    ].join('\n'),
  );
}

async function find(name: Name) {
  const candidates = [...(await installedPaths(name)), unpackedProgram(PROGRAMS[name].apt, name)];
  return candidates.find((path) => existsSync(path));
}

async function installedPaths(name: Name) {
  if (PROGRAMS[name] === POSTGRES) {
    const folder = await installedBinaries();
    return folder ? [join(folder, name)] : [];
  }
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  const onPath = (command: string) => folders.map((folder) => join(folder, command));
  return name === 'chromium' ? [...BROWSERS.flatMap(onPath), MAC_CHROME] : onPath(name);
}
