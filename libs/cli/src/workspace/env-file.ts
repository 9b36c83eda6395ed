// Compose reads the same file, so this follows its syntax. Node's parseEnv, dotenv with dotenv-expand
// and dotenvx do not, and would silently change a password: they read a#b as "a", and none of them
// reads a$$b as "a$b". The cases are in env-file.spec.ts.
import { CommandError } from './command-error.js';
import { readIfPresent } from './text.js';

const NAME = String.raw`(?:export[ \t]+)?(?<name>[\w.-]+)[ \t]*`;
const QUOTED = String.raw`[ \t]*(?:'(?<single>(?:\\[^]|[^'\\])*)'|"(?<double>(?:\\[^]|[^"\\])*)")`;
// A value that starts with a backtick, or with a space and "#", would surprise in either reading.
const PLAIN = String.raw`(?![ \t]*['"\x60]|[ \t]+#)(?<plain>[^\n]*)`;
const ENTRY = String.raw`[ \t]*(?:${NAME}(?:[=:](?:${QUOTED}|${PLAIN}))?)?[ \t]*(?:#[^\n]*)?(?:\n|$)`;

const REFERENCE =
  /\$(?:\$|(?<bare>[a-z_]\w*)|\{(?:(?<braced>[a-z_]\w*)(?:(?<operator>:?-)(?<fallback>[^${}]*))?\})?)/gi;

const ESCAPES: Record<string, string> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
  $: '$$',
  '"': '"',
  '\\': '\\',
};

type Groups = Record<string, string | undefined>;

/** Adds the file's variables to `env`, where a variable that is already set wins. */
export async function loadEnvFile(file: string, env: NodeJS.ProcessEnv): Promise<void> {
  const text = (readIfPresent(file) ?? '').replaceAll(/\r\n?/g, '\n');
  const values: NodeJS.ProcessEnv = {};
  const entries = new RegExp(ENTRY, 'y');
  while (entries.lastIndex < text.length) {
    const start = entries.lastIndex;
    // The message leaves the value out, since it may be a secret.
    const refuse = (problem: string): never => {
      throw new CommandError(
        `${file}, line ${text.slice(0, start).split('\n').length}: ${problem} ` +
          "A value in single quotes is taken as it is: NAME='a#b$c'",
      );
    };
    const entry: Groups =
      entries.exec(text)?.groups ??
      refuse('Write NAME=value, with any quotes closed, or start a comment with "#".');
    const value = valueOf(entry, (raw) => expand(raw, (name) => env[name] ?? values[name], refuse));
    if (entry.name !== undefined && value !== undefined) values[entry.name] = value;
  }
  for (const [name, value] of Object.entries(values)) env[name] ??= value;
}

function valueOf(
  { single, double, plain }: Groups,
  expanded: (text: string) => string,
): string | undefined {
  if (single !== undefined) return single.replaceAll("\\'", "'");
  if (double !== undefined) {
    return expanded(double.replaceAll(/\\(.)/g, (escape, key: string) => ESCAPES[key] ?? escape));
  }
  return plain && expanded(plain.replace(/ #.*/s, '').trim());
}

/** Compose reads an unset variable as empty, which would cut a password short. */
function expand(
  text: string,
  lookUp: (name: string) => string | undefined,
  refuse: (problem: string) => never,
): string {
  return text.replaceAll(REFERENCE, (reference, ...rest: unknown[]) => {
    if (reference === '$$') return '$';
    const { bare, braced, operator, fallback } = rest.at(-1) as Groups;
    const value = lookUp(bare ?? braced ?? refuse('After "$", write {NAME} or {NAME:-default}.'));
    return (
      (operator === ':-' ? value || fallback : (value ?? fallback)) ??
      refuse('The "$" in this value names a variable that is not set.')
    );
  });
}
