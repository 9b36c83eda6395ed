import { existsSync } from 'node:fs';
import { acceptingLine } from '../contracts/accepted.js';
import { readCatalog, type Catalog } from '../contracts/catalog.js';
import type { Changes } from '../generate/changes.js';
import { relist } from '../generate/relist.js';
import { checkComposition } from '../schema/schemas.js';
import { CommandError } from '../workspace/command-error.js';
import { databaseName, urlVariable } from '../workspace/names.js';
import { findService, idOf, type Service } from '../workspace/services.js';
import { readWorkspace } from '../workspace/workspace.js';
import { importsOf, isCode, isWithin } from './imports.js';
import { listMentions } from './mentions.js';
import { isCommitted, placeAside, readOwnFiles } from './own-files.js';

/** `waybill remove service`. It touches no server. */
export async function removeService(changes: Changes, name: string): Promise<string[]> {
  const workspace = readWorkspace();
  const id = idOf(findService(name));
  const folder = `apps/${name}`;
  const files = new Map([...(await readOwnFiles())].filter(([path]) => !isWithin(path, folder)));
  const importers = [...files]
    .filter(([path, text]) => importsOf(path, text).some((it) => isWithin(it, folder)))
    .map(([path]) => `  ${path}`);
  if (importers.length > 0) {
    throw new CommandError(
      [`These files import from ${folder}. Change them first:`, ...importers].join('\n'),
    );
  }

  // A service that no longer loads must still be removable.
  const catalog = await readCatalog().catch(() => undefined);
  const notes = [
    ...(catalog
      ? orphanedTopics(catalog, name)
      : [
          `Warning: the services do not load, so it is not known who consumes the topics of ${name}.`,
        ]),
    ...brokenApi(workspace.services.filter((it) => it.name !== name)),
  ];
  if (existsSync(folder) && (await isCommitted(folder))) {
    changes.remove(folder);
  } else if (existsSync(folder)) {
    const place = placeAside(name);
    changes.move(folder, place);
    notes.push(`Git does not have all of ${folder}, so it is set aside in ${place}.`);
  }
  relist(changes, workspace, (entries) => entries.filter(([it]) => it !== name));
  dropVariable(changes, files, name);

  const ownTopics = (catalog?.topics ?? [])
    .filter((topic) => !topic.external)
    .filter((topic) => catalog?.topics.every((it) => it.name !== topic.name || it.usedBy === name));
  const mentions = listMentions(
    [...files.keys()].map((path) => [path, changes.read(path)]),
    name,
  );
  return [
    ...notes,
    `No data is deleted. The database ${databaseName(id)}, its consumer groups, the topics ` +
      'and their contracts in libs/contracts stay until you delete them, as does whatever is deployed.',
    ...(mentions.length > 0 ? [[`These lines still say "${name}":`, ...mentions].join('\n')] : []),
    "Once it has no jobs left where it is deployed, tell the contract check so in the commit's message:\n" +
      `  ${acceptingLine([name, ...ownTopics.map((it) => it.name)])}`,
  ];
}

function orphanedTopics({ publishers, consumers }: Catalog, name: string): string[] {
  const isOrphan = (topic: string): boolean =>
    publishers.every((it) => it.topic !== topic || it.service === name);
  return publishers
    .filter(({ service, topic }) => service === name && isOrphan(topic))
    .flatMap(({ topic }) => {
      const readers = consumers.filter((it) => it.topic === topic && it.service !== name);
      if (readers.length === 0) return [];
      const names = readers.map(({ service }) => service).join(', ');
      return `Warning: no other service publishes "${topic}", which is consumed by ${names}.`;
    });
}

function brokenApi(rest: Service[]): string[] {
  try {
    checkComposition(rest.map(({ name }) => name));
    return [];
  } catch (error) {
    return [`Warning: the gateway cannot serve what is left. ${(error as Error).message}`];
  }
}

/** The gateway's variable, unless anything else reads it. */
function dropVariable(changes: Changes, files: Map<string, string>, name: string): void {
  const variable = urlVariable(name);
  const isRead = (path: string, text: string): boolean =>
    new RegExp(`${isCode(path) ? '\\b' : '\\$\\{?'}${variable}\\b`).test(text);
  if ([...files].some(([path, text]) => isRead(path, text))) return;
  const line = new RegExp(`^(export )?${variable}\\s*=.*\\r?\\n?`, 'gm');
  for (const [path, text] of files) {
    if (/^\.env(\.|$)/.test(path)) changes.set(path, text.replaceAll(line, ''), { isFinal: true });
  }
}
