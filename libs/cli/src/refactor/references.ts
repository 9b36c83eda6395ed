// Only what can mean nothing but the service is rewritten. Its bare name may as well be a topic, a
// table or a scope, which are stored or granted, and must stay.
import { isMap, isScalar, isSeq, parseDocument } from 'yaml';
import { urlVariable } from '../workspace/names.js';
import { followMove } from './imports.js';

export interface Renaming {
  from: string;
  to: string;
  /** The workspace's name, with which its images begin. */
  workspace: string;
}

/** What comes right before a service's name. */
const LEADS = [
  // Its folder, but not a route or an address that has such a part.
  String.raw`(?<![\w-]|(?<![.>}]|dist|k8s)/)apps/`,
  String.raw`\bmigration (?:generate|run|revert) `,
  String.raw`\bwaybill(?: --)? (?:run|build|pause|resume|reconsume|backfill|profile) `,
  String.raw`\bwaybill\b.* --service[ =]`,
  String.raw`--build-arg APP=`,
  // A subgraph has its service's name.
  String.raw`@override\(\s*from:\s*\\?"`,
  // The stack of a test.
  String.raw`\b(?:stopApp|startApp|stack\.freeze|stack\.thaw)\(\s*['"]`,
  String.raw`\b(?:serviceUrls|databaseUrls)\[['"]`,
];

export function renameReferences(
  path: string,
  text: string,
  { from, to, workspace }: Renaming,
): string {
  const leads = [...LEADS, String.raw`\bname:\s+['"]?${workspace}/`].join('|');
  const member = to.includes('-') ? `['${to}']` : `.${to}`;
  const renamed = followMove(path, text, `apps/${from}`, `apps/${to}`)
    .replaceAll(new RegExp(`${from}(?![\\w-])(?<=(?:${leads})${from})`, 'g'), to)
    .replaceAll(new RegExp(`(?<=\\b(?:serviceUrls|databaseUrls))\\.${from}\\b`, 'g'), member);
  return /(^|\/)compose\.override\.ya?ml$/.test(path) ? inCompose(renamed, from, to) : renamed;
}

/** The gateway's variable in a .env file. If `isRead`, other code needs the old one as well. */
export function renameVariable(text: string, { from, to }: Renaming, isRead: boolean): string {
  const [old, now] = [urlVariable(from), urlVariable(to)];
  if (!isRead) return text.replaceAll(new RegExp(`\\b${old}\\b`, 'g'), now);
  const end = text.includes('\r\n') ? '\r\n' : '\n';
  const line = new RegExp(`^((?:export )?)${old}(\\s*[=:].*)`, 'gm');
  return text.replaceAll(line, `$&${end}$1${now}$2`);
}

/** Its own entry and those that wait for it. A volume of the same name holds data, and stays. */
function inCompose(text: string, from: string, to: string): string {
  const services = parseDocument(text).get('services');
  if (!isMap(services)) return text;
  const namesIn = (node: unknown): unknown[] =>
    isMap(node) ? node.items.map(({ key }) => key) : isSeq(node) ? node.items : [];
  const waits = services.items.map(({ value }) => isMap(value) && value.get('depends_on'));
  return [services, ...waits]
    .flatMap(namesIn)
    .flatMap((it) => (isScalar(it) && it.value === from && it.range ? it.range[0] : []))
    .sort((a, b) => b - a)
    .reduce((all, at) => all.slice(0, at) + all.slice(at).replace(from, to), text);
}
