// Unpacks a package of the machine's own apt sources into the cache. It installs nothing, and so
// needs no root.
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { fillOnce, programCache } from '../../libs/cli/src/stack/cache.js';

// A browser that finds no font lays out no text, and the machine may have none of its own.
const FONTS = `<fontconfig>
  <dir prefix="relative">root/usr/share/fonts</dir>
  <dir>/usr/share/fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
</fontconfig>`;

const folderOf = (name: string) => join(programCache(), `apt-${name}`);

export const unpackedProgram = (name: string, command: string) =>
  join(folderOf(name), 'bin', command);

/** Gets the package and the libraries that the machine lacks. `commands` lie below `inPackage`. */
export function unpackPackage(name: string, inPackage: string, commands: string[]) {
  return fillOnce(folderOf(name), async (draft) => {
    const [apt, root] = [join(draft, 'apt'), join(draft, 'root')];
    for (const file of await download(name, apt)) await execa('dpkg-deb', ['-x', file, root]);
    await rm(apt, { recursive: true });

    const entries = await readdir(join(root, inPackage), { recursive: true, withFileTypes: true });
    await mkdir(join(draft, 'bin'));
    await writeFile(join(draft, 'fonts.conf'), FONTS);
    for (const command of commands) {
      const entry = entries.find((it) => it.isFile() && it.name === command);
      if (!entry) throw new Error(`The package ${name} does not hold ${command}.`);
      const path = join(entry.parentPath, command).slice(draft.length);
      await writeFile(join(draft, 'bin', command), launcher(path), { mode: 0o755 });
    }
  });
}

async function download(name: string, directory: string) {
  const [lists, archives] = [join(directory, 'lists'), join(directory, 'archives')];
  for (const it of [lists, archives]) await mkdir(join(it, 'partial'), { recursive: true });
  const options = [
    `Dir::State::lists=${lists}`,
    `Dir::Cache=${directory}`,
    'Debug::NoLocking=true',
    'Acquire::Languages=none',
    'Acquire::Retries=1',
  ].flatMap((option) => ['-o', option]);
  const install = ['install', '--download-only', '--no-install-recommends', '--yes', name];
  for (const command of [['update'], install]) {
    const result = await execa('apt-get', ['-qq', ...options, ...command], { reject: false });
    if (result.code === 'ENOENT') throw new Error('This machine has no apt-get to download with.');
    if (result.failed) throw new Error(`apt-get could not get ${name}: ${result.stderr}`);
  }
  const files = (await readdir(archives)).filter((file) => file.endsWith('.deb'));
  return files.map((file) => join(archives, file));
}

function launcher(path: string) {
  return `#!/bin/sh
here=$(dirname "$0")/..
for folder in "$here"/root/lib/*-linux-* "$here"/root/usr/lib/*-linux-* "$here"/root/usr/lib/*-linux-*/pulseaudio; do
  LD_LIBRARY_PATH=$folder\${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
done
export LD_LIBRARY_PATH FONTCONFIG_FILE="$here/fonts.conf"
exec "$here${path}" "$@"
`;
}
