// Runs inside a checkout, and prints what its settings classes accept, given values to try.
import { Environment } from '@app/platform/settings';
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';

const USUAL = ['true', 'false', '0', '1', '5000', '250ms', '30s', '7d', 'a:9092', 'a:9092,b:9092'];
const URLS = ['http://a', 'https://a', 'postgres://a/b', 'postgresql://a/b'];
const NONSENSE = '?';

const sources = ['libs', 'apps', 'tools']
  .flatMap((root) => readdirSync(root, { recursive: true }).map((it) => resolve(root, String(it))))
  .filter((path) => /(?<!\.spec|\.d)\.(ts|mjs)$/.test(path));
const texts = new Map(sources.map((path) => [path, readFileSync(path, 'utf8')]));
const recordedValues: string[] = JSON.parse(process.argv[2] ?? '[]');
const facts = new Set<string>();

/** Returns the problem with one variable, if the class sees one. */
function problemOf(Class, name: string, value?: string) {
  try {
    new Class(new Environment({ [name]: value }));
  } catch (error: any) {
    const own = (it: string) => it.startsWith(`${name}: `) || it.startsWith(`${name} `);
    return error.problems.find(own);
  }
}

function namesReadBy(Class) {
  const names = new Set<string>();
  const values = new Proxy({}, { get: (_, name) => void names.add(String(name)) });
  try {
    new Class(Object.assign(new Environment({}), { values }));
  } catch {
    // Some settings are required, and all have been read by now.
  }
  return [...names].filter((name) => /^[A-Z][A-Z\d_]+$/.test(name));
}

for (const [path, text] of texts) {
  const classes = [...text.matchAll(/^export class (\w+) extends defineSettings\(/gm)];
  if (classes.length === 0 || path.startsWith(resolve('tools'))) continue;
  const module = await import(path);
  for (const Class of classes.map(([, name]) => module[name!])) {
    for (const name of namesReadBy(Class)) {
      facts.add(`setting ${name}`);
      if (!problemOf(Class, name)) facts.add(`setting ${name} may be unset`);
      const choices = problemOf(Class, name, NONSENSE)?.match(/(?<=")[\w-]+(?=")/g);
      // Free text takes any value, which promises nothing.
      if (choices === undefined && recordedValues.length === 0) continue;
      for (const value of [...(choices ?? []), ...USUAL, ...URLS, ...recordedValues]) {
        if (!problemOf(Class, name, value)) facts.add(`setting ${name} accepts ${value}`);
      }
    }
  }
}

// The tools have no such classes. Theirs count if the manual names them and the source reads them.
const source = [...texts.values()].join('\n');
const pages = readdirSync('docs').filter((file) => file.endsWith('.md'));
const manual = pages.map((page) => readFileSync(resolve('docs', page), 'utf8')).join('\n');
for (const [, name] of manual.matchAll(/`([A-Z]+_[A-Z_]+)[`=]/g)) {
  if (new RegExp(`\\b${name}: z\\b|env(\\.|\\(')${name}\\b`).test(source))
    facts.add(`setting ${name}`);
}

console.log(JSON.stringify([...facts]));
