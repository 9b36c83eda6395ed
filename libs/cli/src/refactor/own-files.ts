import { isUtf8 } from 'node:buffer';
import { lstatSync, readFileSync } from 'node:fs';
import { execa } from 'execa';
import { glob } from 'tinyglobby';
import type { Changes } from '../generate/changes.js';
import { derivedFiles } from '../sync/derived-files.js';
import { formatted } from '../workspace/formatted.js';
import { readText } from '../workspace/text.js';
import { readWorkspace } from '../workspace/workspace.js';

const NOT_OWN =
  /(^|\/)(node_modules|\.git|\.waybill|dist)\/|^(vendor\/|package-lock\.json$|services\.json$)/;
const MAX_BYTES = 1_000_000;

/** The text files that people write in this workspace, by path. */
export async function readOwnFiles(): Promise<Map<string, string>> {
  const git = await execa('git', ['ls-files', '-z', '-co', '--exclude-standard'], {
    reject: false,
  });
  // Git lists nothing for a workspace in a folder that it ignores.
  const listed = git.stdout
    ? git.stdout.split('\0')
    : await glob('**', { dot: true, ignore: '**/{node_modules,.git,.waybill,dist}/**' });
  // Git often ignores these.
  const local = await glob(['.env', '.env.*', 'docker/compose.override.yaml'], { dot: true });
  const derived = derivedFiles(readWorkspace());
  const files = new Map<string, string>();
  for (const path of [...listed, ...local].sort()) {
    if (!path || NOT_OWN.test(path) || derived.has(path)) continue;
    const stats = lstatSync(path, { throwIfNoEntry: false });
    const bytes = stats?.isFile() && stats.size <= MAX_BYTES ? readFileSync(path) : undefined;
    if (bytes && isUtf8(bytes) && !bytes.includes(0)) files.set(path, readText(path));
  }
  return files;
}

/** Formats the file again if it was formatted, and otherwise keeps its quotes and line ends. */
export async function editInStyle(
  changes: Changes,
  path: string,
  before: string,
  after: string,
): Promise<void> {
  if (after === before) return;
  const wasFormatted = before === (await formatted(path, before).catch(() => undefined));
  changes.set(path, after, { isFinal: !wasFormatted });
}

/** Whether Git could bring back all that is in a folder. */
export async function isCommitted(folder: string): Promise<boolean> {
  const status = ['status', '--porcelain', '--ignored', '--untracked-files=all', '--', folder];
  const { failed, stdout } = await execa('git', status, { reject: false });
  return !failed && stdout === '';
}

/** A new folder for files that are removed and that Git does not have. Git ignores it. */
export function placeAside(name: string): string {
  return `.waybill/removed/${name}-${Date.now()}`;
}
