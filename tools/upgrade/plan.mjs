import { git } from '../shared/programs.mjs';
import { isSame, isText, savedLike } from './text.mjs';

/** What an upgrade is going to do. Making it changes none of the project's files. */
export class Plan {
  /** @type {Map<string, { content: Uint8Array | string, mode?: number } | undefined>} Undefined removes a file. */
  files = new Map();
  /** @type {string[]} The files in which `sync` will write over the user's text. */
  overwritten = [];
  /** @type {string[][]} What the user should know, each as a sentence and a list. */
  notes = [];
  /** @type {string[][]} What the user must do, in the same form. */
  tasks = [];
  /** Whether the code changes, so that it must be formatted and its schemas written again. */
  changesCode = false;
  /** Also those that are there already: undoing an upgrade leaves what Git ignores. */
  #vendored = new Set();

  /** @param {import('./project.mjs').Project} project */
  constructor(project) {
    this.project = project;
  }

  /** @returns {Uint8Array | string | undefined} The file as it will be. */
  read(path) {
    return this.files.has(path) ? this.files.get(path)?.content : this.project.read(path);
  }

  write(path, content, mode) {
    if (path.startsWith('vendor/')) this.#vendored.add(path);
    const ours = this.project.read(path);
    if (isSame(ours, content)) this.files.delete(path);
    else if (ours && isText(ours) && isText(content))
      this.files.set(path, { content: savedLike(ours, content), mode });
    else this.files.set(path, { content, mode });
  }

  remove(path) {
    if (this.project.read(path)) this.files.set(path, undefined);
  }

  append(path, lines) {
    if (lines.length === 0) return;
    const text = String(this.read(path) ?? '');
    this.write(path, `${text}${/[^\n]$/.test(text) ? '\n' : ''}${lines.join('\n')}\n`);
  }

  note(sentence, list) {
    if (list?.length !== 0) this.notes.push([sentence, ...(list ?? [])]);
  }

  leaveToUser(sentence, list) {
    if (list?.length !== 0) this.tasks.push([sentence, ...(list ?? [])]);
  }

  /** No clone installs without vendor/, whichever rule of Git's ignores it. */
  admitVendor() {
    const rules = ['vendor/', ...this.#vendored]
      .filter((path) => git(this.project.root, ['check-ignore', '--no-index', path]).status === 0)
      .map((path) => `!/${path.replace(/app-.*/, 'app-*.tgz')}`);
    this.append('.gitignore', [...new Set(rules)]);
  }
}
