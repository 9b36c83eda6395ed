import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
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

const AUTHOR = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
const COMMIT = [...AUTHOR, 'commit', '--no-gpg-sign', '--no-verify', '--message', 'Work'];

/** Commits all that the folder holds, in a new repository if it has none. */
export function commitAll(cwd: string) {
  for (const args of [['init'], ['add', '--all'], COMMIT])
    execFileSync('git', args, { cwd, stdio: 'pipe' });
}

/** Makes a repository in `parent` of this checkout's files as they are, committed or not. */
export async function gitUrlOfTemplate(parent: string) {
  const repository = join(parent, 'template.git');
  const git = shell('.', { GIT_DIR: repository, GIT_WORK_TREE: resolve('.') });
  await shell(parent)`git init --bare ${repository}`;
  await git`git add --all`;
  await git`git ${COMMIT}`;
  return `git+${pathToFileURL(repository).href}`;
}

export const UNCOMMITTED = '// Not committed\n';

/** Packs this checkout's files as they are, where `npm pack` would take only what is committed. */
export async function tarballOfTemplate(parent: string) {
  const $ = shell(parent);
  await $`git clone ${(await gitUrlOfTemplate(parent)).replace('git+', '')} template`;
  // What is not committed must not be packed.
  for (const file of ['apps/gateway/src/main.ts', 'libs/platform/src/jobs/index.ts']) {
    appendFileSync(join(parent, 'template', file), UNCOMMITTED);
  }
  // Packing would install the dependencies first. The tests that use a Git URL cover that.
  symlinkSync(resolve('node_modules'), join(parent, 'template/node_modules'));
  return join(parent, (await $`npm pack --silent ./template`).stdout);
}

/** Calls the gateway on that port, and throws if its answer has an error. */
export function graphqlAt(port: number) {
  return async (query: string, operationName?: string) => {
    const headers = { 'content-type': 'application/json' };
    const body = JSON.stringify({ query, operationName });
    const response = await fetch(`http://127.0.0.1:${port}/graphql`, {
      method: 'POST',
      headers,
      body,
    });
    const { data, errors }: any = await response.json();
    if (errors) throw new Error(JSON.stringify(errors));
    return data;
  };
}

/** The paths of a workspace's own files. */
export function filesOf(root: string, folder = ''): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    if (['node_modules', '.git'].includes(entry.name)) return [];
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
