import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { CommandError } from './command-error.js';
import { importCycleHint, typeImportHint } from './import-hints.js';

/** Reads JSON as TypeScript does, with comments and trailing commas. `path` names it in errors. */
export function parseConfig<Config>(path: string, text: string): Config {
  const errors: ParseError[] = [];
  const config = parse(text, errors, { allowTrailingComma: true }) as Config;
  const [first] = errors;
  if (!first) return config;
  const line = text.slice(0, first.offset).split('\n').length;
  throw new CommandError(
    `${path} is not valid JSON: ${printParseErrorCode(first.error)} on line ${line}.`,
  );
}

/** The exports of one of the workspace's own modules. */
export async function importFile<Exports = Record<string, unknown>>(
  path: string,
): Promise<Exports> {
  // Only now, because every later import passes through the loader's thread.
  await import('./register.js');
  try {
    return (await import(pathToFileURL(resolve(path)).href)) as Exports;
  } catch (error) {
    const hint = importCycleHint(error) ?? typeImportHint(error);
    if (!hint) throw error;
    throw new CommandError([...placeAndMessage(error as Error), hint].join('\n'));
  }
}

/** An error as Node prints it, without the frames of Node and of these tools. */
function placeAndMessage({ stack = '' }: Error): string[] {
  const lines = stack.split('\n');
  const firstOfNode = lines.findIndex((line) => /^\s+at .*\bnode:/.test(line));
  return firstOfNode < 0 ? lines : lines.slice(0, firstOfNode);
}
