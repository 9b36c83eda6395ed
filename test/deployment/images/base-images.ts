// Stand-ins for the images that a Docker engine would pull, made from the machine's own apt sources
// and conda-forge's Node.
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { fillOnce, programCache } from '../../../libs/cli/src/stack/cache.js';
import { condaPrefix, installFromConda } from '../../support/conda-packages.js';
import { program } from '../../support/programs.js';
import type { Buildah } from './buildah.js';

const NODE = ['nodejs=24'];
const PATH = 'PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

/**
 * Gives each stand-in the name of the real image, so the Dockerfile and compose.yaml are used as they
 * are. One that names another image fails, since nothing is pulled.
 */
export async function addBaseImages({ run }: Buildah) {
  async function add(name: string, sources: [from: string, to: string][]) {
    const container = await run(['from', 'scratch']);
    for (const source of sources) await run(['add', container, ...source]);
    await run(['config', '--env', PATH, container]);
    await run(['commit', '--rm', container, `docker.io/library/${name}`]);
  }
  await installFromConda(NODE);
  await add('node:24-slim', [
    [await system([]), '/'],
    [condaPrefix(NODE), '/usr/local'],
  ]);
  await add('postgres:18', [[await system(['postgresql-client']), '/']]);
}

/** A cached archive of the least that this machine's distribution runs with, and these packages. */
async function system(packages: string[]) {
  const release = await execa('sh', ['-c', '. /etc/os-release && echo "$ID $VERSION_CODENAME"']);
  const [id, suite] = release.stdout.split(' ');
  const folder = join(programCache(), ['system', suite, ...packages].join('-'));
  await fillOnce(folder, async (draft) => {
    const sources = [`/etc/apt/sources.list.d/${id}.sources`, '/etc/apt/sources.list'];
    const settings = join(draft, 'apt.conf');
    await writeFile(settings, await downloadSettings());
    await execa(await program('mmdebstrap'), [
      '--variant=essential',
      ...packages.map((name) => `--include=${name}`),
      `--aptopt=${settings}`,
      '--dpkgopt=force-unsafe-io',
      '--customize-hook=rm -r "$1/etc/apt"/sources.list* "$1/etc/apt/apt.conf.d/99mmdebstrap"',
      suite!,
      join(draft, 'root.tar'),
      sources.find((path) => existsSync(path))!,
    ]).finally(() => writeFile(settings, ''));
  });
  return join(folder, 'root.tar');
}

/** How this machine's apt reaches its sources, such as through a proxy. */
async function downloadSettings() {
  const { stdout } = await execa('apt-config', ['dump', 'Acquire'], { lines: true });
  return stdout.filter((line) => /^Acquire::(Check-|https?::)/.test(line)).join('\n');
}
