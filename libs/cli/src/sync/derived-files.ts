import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { backlogOverlay } from './backlog-overlay.js';
import { nestFiles } from './nest-files.js';
import { COMPOSE_FILE } from '../stack/docker-engine.js';
import { composeFile, KAFKA_ENV, KAFKA_ENV_FILE } from './compose-file.js';
import { KUBERNETES_APPS, kubernetesFiles } from './kubernetes-files.js';
import { CommandError } from '../workspace/command-error.js';
import { formatted } from '../workspace/formatted.js';
import { NEST_CLI } from '../workspace/nest-cli.js';
import { readGenerated, readIfPresent } from '../workspace/text.js';
import { GENERATED_NOTICE, readWorkspace, type Workspace } from '../workspace/workspace.js';

/** The text of every file that follows from the list of services, by path. Touches no disk. */
export function derivedFiles(workspace: Workspace): Map<string, string> {
  return new Map([
    ...nestFiles(workspace),
    [COMPOSE_FILE, composeFile(workspace)],
    [KAFKA_ENV_FILE, KAFKA_ENV],
    ...kubernetesFiles(workspace),
    backlogOverlay(workspace),
  ]);
}

/** Throws unless the files of the workspace at `root` are as `sync` writes them. */
export function checkDerivedFiles(root = '.'): void {
  const stale = [...derivedFiles(readWorkspace(root))]
    // The text of nest-cli.json may be the file's own, with its line ends.
    .filter(([path, text]) => readGenerated(join(root, path)) !== text.replaceAll('\r\n', '\n'))
    .map(([path]) => path);
  if (stale.length === 0) return;
  throw new CommandError(`Out of date: ${stale.join(', ')}. Run "npm run waybill -- sync".`);
}

/** Brings the files of the workspace at `root` up to date, and returns the paths that changed. */
export async function writeDerivedFiles(root = '.'): Promise<string[]> {
  const files = derivedFiles(readWorkspace(root));
  const changed: string[] = [];
  for (const [path, text] of files) {
    const file = join(root, path);
    if (readIfPresent(file) === text) continue;
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, path === NEST_CLI ? await formatted(path, text) : text);
    changed.push(path);
  }
  for (const name of await readdir(join(root, KUBERNETES_APPS))) {
    const path = `${KUBERNETES_APPS}/${name}`;
    if (files.has(path) || !(await readFile(join(root, path), 'utf8')).startsWith(GENERATED_NOTICE))
      continue;
    await rm(join(root, path));
    changed.push(path);
  }
  return changed;
}
