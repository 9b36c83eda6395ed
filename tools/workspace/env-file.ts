import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync } from 'node:fs';
import { CommandError } from './command-error.js';

/** Adds the file's variables to `env`, where a variable that is already set wins. */
export async function loadEnvFile(file: string, env: NodeJS.ProcessEnv): Promise<void> {
  if (!existsSync(file)) return;
  const bytes = readFileSync(file);
  if (!isUtf8(bytes)) throw new CommandError(`${file} is not UTF-8 text. Save it as UTF-8.`);
  // Node 20's own parser takes an indented comment for a variable.
  const { parse } = await import('dotenv');
  for (const [name, value] of Object.entries(parse(bytes))) env[name] ??= value;
}
