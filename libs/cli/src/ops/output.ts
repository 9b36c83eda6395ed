import { createInterface } from 'node:readline/promises';
import type { Wait } from '@app/platform/ops/api';
import Table from 'cli-table3';
import colors from 'picocolors';
import { CommandError } from '../workspace/command-error.js';

type Cell = string | number | null;

const LINES = `top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right
  left left-mid mid mid-mid right right-mid`.split(/\s+/);

/** Payloads and errors come from outside, and a terminal would obey their control characters. */
export function printable(text: string): string {
  return text.replaceAll(
    /(?!\n)\p{Cc}/gu,
    (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
}

export function oneLine(text: string, length: number): string {
  const line = text.replaceAll(/\s+/g, ' ');
  return line.length > length ? `${line.slice(0, length - 1).toWellFormed()}…` : line;
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}

/** Columns with no lines between them, so that `grep` and `awk` can read it. */
export function formatTable(head: string[], rows: Cell[][]): string {
  const table = new Table({
    head: head.map((title) => colors.bold(title)),
    chars: { ...Object.fromEntries(LINES.map((line) => [line, ''])), middle: '  ' },
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
  });
  for (const row of rows) table.push(row.map((cell) => printable(String(cell ?? '-'))));
  return table.toString().replaceAll(/ +$/gm, '');
}

export function printTable(head: string[], rows: Cell[][]): void {
  console.log(formatTable(head, rows));
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function describeWait(wait: Wait): string {
  return wait.since ? `${wait.for}, since ${wait.since}` : wait.for;
}

/** Throws unless the user agrees, now or beforehand. */
export async function confirm(question: string, yes: boolean | undefined): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY) throw new CommandError(`${question}\nAdd --yes to confirm.`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `).catch(() => 'no');
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new CommandError('Nothing was changed.');
}
