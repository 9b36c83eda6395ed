import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';

/** An install can take minutes when npm's cache is cold or the machine is busy. */
export const SLOW = 900_000;

/** A user's shell: none of this run's servers, and none of this checkout's programs. */
export function shell(cwd: string, env: Record<string, string> = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(VITEST|NODE_ENV$|KAFKA_BROKERS$|POSTGRES_URL$|FORCE_COLOR$)/.test(name),
  );
  const PATH = process.env
    .PATH!.split(delimiter)
    .filter((folder) => !folder.endsWith('node_modules/.bin'))
    .join(delimiter);
  return execa({
    cwd,
    env: {
      ...Object.fromEntries(inherited),
      PATH,
      NO_COLOR: '1',
      npm_config_prefer_offline: 'true',
      ...env,
    },
    extendEnv: false,
    stdin: 'ignore',
    all: true,
  });
}

/** The paths of a workspace's own files. */
export function filesOf(root: string, folder = ''): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    if (entry.name === 'node_modules') return [];
    const path = join(folder, entry.name);
    return entry.isDirectory() ? filesOf(root, path) : [path];
  });
}

export function contentsOf(root: string) {
  return new Map(filesOf(root).map((path) => [path, readFileSync(join(root, path), 'utf8')]));
}

export function brokenLinks(root: string) {
  return filesOf(root)
    .filter((path) => path.endsWith('.md'))
    .flatMap((page) =>
      (readFileSync(join(root, page), 'utf8').match(/(?<=\]\()(?!https?:)[^)#\s]+/g) ?? [])
        .filter((link) => !existsSync(join(root, dirname(page), link)))
        .map((link) => `${page}: ${link}`),
    );
}
