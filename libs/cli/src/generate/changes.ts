import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { createPatch } from 'diff';
import { CommandError } from '../workspace/command-error.js';
import { formatted } from '../workspace/formatted.js';
import { readIfPresent, writeText } from '../workspace/text.js';

export interface Change {
  path: string;
  /** Undefined for a new file. */
  before?: string;
  after: string;
}

/** Files to write, held in memory so that a refusal, however late, leaves the disk untouched. */
export class Changes {
  private readonly texts = new Map<string, string>();
  /** The files whose text needs no formatting, which is most of a generator's time. */
  private readonly final = new Set<string>();
  private readonly moves = new Map<string, string>();
  private readonly removals = new Set<string>();

  create(path: string, text: string): void {
    if (existsSync(path)) throw new CommandError(`${path} exists already. Choose another name.`);
    this.set(path, text);
  }

  set(path: string, text: string, { isFinal = false } = {}): void {
    this.texts.set(path, text);
    this.final[isFinal ? 'add' : 'delete'](path);
  }

  /** Moves a file or a folder. Edits within it go by the paths that its files have now. */
  move(from: string, to: string): void {
    this.moves.set(from, to);
  }

  remove(path: string): void {
    this.removals.add(path);
  }

  /** The file as it will be. */
  read(path: string): string {
    const text = this.texts.get(path) ?? readIfPresent(path);
    if (text === undefined)
      throw new CommandError(`${path} is missing, and this command needs it.`);
    return text;
  }

  /** The files that differ from the disk once formatted, the new ones first. */
  async list(): Promise<Change[]> {
    const changes: Change[] = [];
    for (const [path, text] of this.texts) {
      const before = readIfPresent(path);
      const after = this.final.has(path) ? text : await formatted(path, text);
      this.set(path, after, { isFinal: true });
      if (after !== before) changes.push({ path, before, after });
    }
    const isUpdate = ({ before }: Change): number => Number(before !== undefined);
    return changes.sort((a, b) => isUpdate(a) - isUpdate(b) || a.path.localeCompare(b.path));
  }

  async describe({ diffs = false } = {}): Promise<string> {
    const lines = (await this.list()).map(({ path: now, before, after }) => {
      const path = this.moved(now);
      if (before === undefined) return `CREATE ${path}`;
      if (!diffs) return `UPDATE ${path}`;
      const patch = createPatch(path, before, after, undefined, undefined, { context: 1 });
      return `UPDATE ${path}\n${patch.slice(patch.indexOf('@@')).trimEnd()}`;
    });
    return [
      ...[...this.moves].map(([from, to]) => `MOVE ${from} to ${to}`),
      ...[...this.removals].map((path) => `DELETE ${path}`),
      ...lines,
    ].join('\n');
  }

  async write(): Promise<void> {
    const edits = await this.list();
    // First, since a move is the likeliest to fail, and then nothing else has changed.
    for (const [from, to] of this.moves) {
      await mkdir(dirname(to), { recursive: true });
      await rename(from, to);
    }
    for (const path of this.removals) await rm(path, { recursive: true });
    for (const { path, after } of edits) {
      await mkdir(dirname(this.moved(path)), { recursive: true });
      writeText(this.moved(path), after);
    }
  }

  private moved(path: string): string {
    const [from, to] = [...this.moves].find(([it]) => path.startsWith(`${it}/`)) ?? ['', ''];
    return to + path.slice(from.length);
  }
}
