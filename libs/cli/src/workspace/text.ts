// Turns a user's file into text, so that no code that parses or edits it meets a byte-order mark.
import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { CommandError } from './command-error.js';

export function readText(path: string): string {
  const bytes = readFileSync(path);
  if (!isUtf8(bytes)) throw new CommandError(`${path} is not UTF-8 text. Save it as UTF-8.`);
  return new TextDecoder().decode(bytes);
}

export function readIfPresent(path: string): string | undefined {
  return existsSync(path) ? readText(path) : undefined;
}

/** For a file that a command wrote, and that Git may have checked out with Windows line ends. */
export function readGenerated(path: string): string | undefined {
  return readIfPresent(path)?.replaceAll('\r\n', '\n');
}

/** A file keeps its mark, so that an edit changes only the lines that it is about. */
export function writeText(path: string, text: string): void {
  const isMarked = existsSync(path) && readFileSync(path, 'utf8').startsWith('\uFEFF');
  writeFileSync(path, isMarked ? `\uFEFF${text}` : text);
}
