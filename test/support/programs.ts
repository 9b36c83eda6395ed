// The programs that tests run besides Kafka and Postgres: the installed ones, else the system's
// packages or conda-forge's, unpacked into the cache.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { installedBinaries } from '../../libs/cli/src/stack/postgres-binaries.js';
import { condaProgram, installFromConda } from './conda-packages.js';
import { unpackedProgram, unpackPackage } from './debian-packages.js';

/** A package with no `inPackage` works only when it is installed, and one with no `brew` only on Linux. */
type Source = { apt: string; brew?: string; inPackage?: string } | { conda: string[] };

const POSTGRES = { apt: 'postgresql', brew: 'postgresql', inPackage: 'usr/lib/postgresql' };

const FOR_TESTS = {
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

const PROMETHEUS = { apt: 'prometheus', brew: 'prometheus', inPackage: 'usr/bin' };
const KUBERNETES = { conda: ['kubernetes-server=1.34', 'kubernetes-client=1.34', 'etcd'] };

const FOR_DEPLOYMENT = {
  'kube-apiserver': KUBERNETES,
  kubectl: KUBERNETES,
  etcd: KUBERNETES,
  prometheus: PROMETHEUS,
  promtool: PROMETHEUS,
};

const UTIL_LINUX = { apt: 'util-linux' };

const FOR_IMAGES = {
  buildah: { apt: 'buildah' },
  mmdebstrap: { apt: 'mmdebstrap' },
  ip: { apt: 'iproute2' },
  nsenter: UTIL_LINUX,
  unshare: UTIL_LINUX,
  'docker-compose': { conda: ['docker-compose'] },
};

const PROGRAMS = { ...FOR_TESTS, ...FOR_DEPLOYMENT, ...FOR_IMAGES };

type Name = keyof typeof PROGRAMS;

/** What `npm run test:deployment` needs, and `npm test` does not. */
export const DEPLOYMENT_PROGRAMS = Object.keys(FOR_DEPLOYMENT) as Name[];

/** Asked for apart, so that a machine which cannot build images still runs the other tests. */
export const IMAGE_PROGRAMS = Object.keys(FOR_IMAGES) as Name[];

const BROWSERS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const MAC_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

/** The path of a program, which is downloaded first if this machine lacks it. */
export async function program(name: Name): Promise<string> {
  await providePrograms([name]);
  return (await find(name))!;
}

/** Gets what is missing, or fails with one list of what to install. */
export async function providePrograms(names = Object.keys(FOR_TESTS) as Name[]) {
  const failures = new Map<Source, string>();
  for (const name of names) {
    const source = PROGRAMS[name];
    if (failures.has(source) || (await find(name))) continue;
    await download(name, source).catch((error) => failures.set(source, error.message));
  }
  if (failures.size === 0) return;
  const missing = [...failures.keys()];
  const packages = missing.filter((source) => 'apt' in source);
  const fromBrew = packages.flatMap(({ brew }) => brew ?? []);
  const fromConda = missing.flatMap((source) => ('conda' in source ? source.conda : []));
  throw new Error(
    [
      'The tests need programs that could not be downloaded. Install them, and run the tests again:',
      packages.length > 0 &&
        `  Debian or Ubuntu: sudo apt install ${packages.map(({ apt }) => apt).join(' ')}`,
      fromBrew.length > 0 && `  macOS: brew install ${fromBrew.join(' ')}`,
      fromConda.length > 0 &&
        `  Linux: micromamba on the PATH, or conda-forge's ${fromConda.join(' ')}`,
      ...new Set(failures.values()),
    ]
      .filter(Boolean)
      .join('\n'),
  );
}

async function download(name: Name, source: Source) {
  if ('apt' in source && !source.inPackage) throw new Error(`${name} must be installed.`);
  console.log(`The tests need ${name}, which is downloaded on first use.`);
  if ('conda' in source) return installFromConda(source.conda);
  const together = Object.keys(PROGRAMS).filter((other) => PROGRAMS[other] === source);
  return unpackPackage(source.apt, source.inPackage!, together);
}

async function find(name: Name) {
  const [source, installed] = [PROGRAMS[name], await installedPaths(name)];
  // kubectl should be of the server's version, so the two that came together go first.
  const candidates =
    'conda' in source
      ? [condaProgram(source.conda, name), ...installed]
      : [...installed, unpackedProgram(source.apt, name)];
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
