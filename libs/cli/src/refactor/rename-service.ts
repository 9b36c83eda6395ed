import type { Changes } from '../generate/changes.js';
import { relist } from '../generate/relist.js';
import { checkServiceName } from '../generate/service.js';
import { CommandError } from '../workspace/command-error.js';
import { findDeclarations, type Declaration } from '../workspace/declaration.js';
import { databaseName, urlVariable } from '../workspace/names.js';
import { NEST_CLI, parseNestCli } from '../workspace/nest-cli.js';
import { checkId } from '../workspace/service-ids.js';
import { findService, idOf, type Service } from '../workspace/services.js';
import { filesThatMayDeclare } from '../workspace/sources.js';
import { readWorkspace } from '../workspace/workspace.js';
import { isCode, isWithin } from './imports.js';
import { listMentions } from './mentions.js';
import { editInStyle, readOwnFiles } from './own-files.js';
import { renameReferences, renameVariable, type Renaming } from './references.js';

/** `waybill rename service`. The first name lives on as the service's id. */
export async function renameService(changes: Changes, from: string, to: string): Promise<string[]> {
  const workspace = readWorkspace();
  const service = findService(from);
  if (to === from) throw new CommandError(`${from} has that name already.`);
  checkServiceName(
    to,
    workspace.services.filter(({ name }) => name !== from),
  );
  const declaration = declarationOf(service);
  if (!declaration.id && declaration.name.value === to) {
    throw new CommandError(
      `${declaration.path} says name: '${to}' already. If that was never released, put '${from}' ` +
        'back and run this again. If it was, its consumer groups and its database go by ' +
        'different names, and the service needs a third.',
    );
  }
  const renaming = { from, to, workspace: workspace.name };
  const id = idOf(service);

  const files = await readOwnFiles();
  files.set(declaration.path, declaration.text);
  const variable = new RegExp(`\\b${urlVariable(from)}\\b`);
  const isRead = [...files].some(([path, text]) => isCode(path) && variable.test(text));
  for (const [path, before] of files) {
    let text = path === declaration.path ? withName(declaration, from, to) : before;
    if (/(^|\/)\.env(\.|$)/.test(path)) text = renameVariable(text, renaming, isRead);
    await editInStyle(changes, path, before, renameReferences(path, text, renaming));
  }
  changes.move(`apps/${from}`, `apps/${to}`);
  relist(
    changes,
    { ...workspace, nestCli: nestCliFor(workspace.nestCli, renaming) },
    (entries) =>
      entries.map(([name, options]) =>
        name === from ? [to, { ...options, id: id === to ? undefined : id }] : [name, options],
      ),
    `apps/${to}`,
  );

  // After formatting, so that the lines' numbers are right.
  await changes.list();
  const left = new Map<string, string>();
  for (const path of files.keys()) {
    const moved = isWithin(path, `apps/${from}`)
      ? path.replace(`apps/${from}`, `apps/${to}`)
      : path;
    left.set(moved, changes.read(path));
  }
  const mentions = listMentions(left, from, to);
  return [
    `${to} keeps the id "${id}", and so the database ${databaseName(id)}, the secret ${id}-database, ` +
      'its consumer groups and the source of its messages.',
    `Where it is deployed, give the gateway ${urlVariable(to)}, and release ${to} beside ${from}. ` +
      `Once the gateway has followed, delete the objects named ${from}, but not that secret. ` +
      `Logs and metrics now say ${to}.`,
    ...(mentions.length === 0
      ? []
      : [
          [
            `These lines still say "${from}". A topic, a job type, a table or a scope must keep its name:`,
            ...mentions,
          ].join('\n'),
        ]),
  ];
}

function declarationOf(service: Service): Declaration {
  const [only, ...others] = findDeclarations(filesThatMayDeclare(service.name));
  if (!only || others.length > 0) {
    throw new CommandError(
      `apps/${service.name}/src must have one "ServiceModule.forRoot({ name: ... })" written out, ` +
        `and has ${only ? others.length + 1 : 'none'}.`,
    );
  }
  const unknown = [only.name, only.id].find((it) => it && it.value === undefined);
  if (unknown) {
    throw new CommandError(
      `Cannot tell what ${unknown.code} is in ${only.path}. Give it to ServiceModule as text, ` +
        `as in name: '${service.name}', and run this again.`,
    );
  }
  checkId(service, { name: only.name.value, id: only.id?.value });
  return only;
}

/** A constant keeps its value, since a topic or a table may be named after it too. */
function withName({ text, name, id }: Declaration, from: string, to: string): string {
  // A name that was never the folder's stays what Kafka and Postgres know the service by.
  if (name.value !== from && !id) return text;
  const quote = name.code.startsWith('"') ? '"' : "'";
  const put = (source: string, [start, end]: [number, number], code: string): string =>
    source.slice(0, start) + code + source.slice(end);
  const renamed = `name: ${quote}${to}${quote}`;
  if (!id) {
    const gap = /\r?\n[ \t]*$/.exec(text.slice(0, name.range[0]))?.[0] ?? ' ';
    return put(text, name.range, `${renamed},${gap}id: ${name.code}`);
  }
  if (id.value !== to) return put(text, name.range, renamed);

  // It has its first name again, and needs no id.
  const [start, end] = id.range;
  const comma = /^\s*,/.exec(text.slice(end))?.[0] ?? '';
  const whole: [number, number] = [text.slice(0, start).trimEnd().length, end + comma.length];
  const back = `name: ${id.code}`;
  return start > name.range[0]
    ? put(put(text, whole, ''), name.range, back)
    : put(put(text, name.range, back), whole, '');
}

/** The project's own options, such as its assets, go with it. */
function nestCliFor(text: string | undefined, renaming: Renaming): string | undefined {
  if (text === undefined) return undefined;
  const config = parseNestCli(renameReferences(NEST_CLI, text, renaming));
  const projects = Object.entries(config.projects ?? {}).map(
    ([name, project]) => [name === renaming.from ? renaming.to : name, project] as const,
  );
  return JSON.stringify({ ...config, projects: Object.fromEntries(projects) }, null, 2);
}
