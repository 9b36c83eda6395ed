// Which of the template's files a new workspace gets. These are rules, so a new file needs no entry.
import { posix } from 'node:path';
import { textOf } from './template.mjs';

/** @typedef {import('./template.mjs').Files} Files */

const TEMPLATE_ONLY = [
  /^tools\/(new|upgrade)\//,
  /^[^/]+\.md$/,
  /^(LICENSE|\.gitattributes)$/,
  /^(docs|\.github|\.ci)\/.*\b(bench|chaos|fault|performance)/,
  // The template's tests of its own parts, except the one that checks the user's services.json.
  /^(apps\/gateway|libs\/platform|tools)\/(?!sync\/derived-files\.spec).*\.spec\.tsx?$/,
];

const SAMPLE = /^(apps\/(?!gateway\/)|libs\/contracts\/|tools\/simulator\/|docs\/sample\b)/;

/** @returns {Files} */
export function selectFiles(template, { bare }) {
  const testSetUp = reachableFrom(template, 'vitest.config.ts');
  const isKept = (path) =>
    path.startsWith('test/')
      ? testSetUp.has(path)
      : !TEMPLATE_ONLY.some((pattern) => pattern.test(path)) && !(bare && SAMPLE.test(path));
  return new Map([...template].filter(([path]) => isKept(path)));
}

/** @returns {Set<string>} The files under test/ that a file names or imports, directly or not. */
function reachableFrom(files, start) {
  const reached = new Set([start]);
  for (const path of reached) {
    for (const [, name] of textOf(files, path).matchAll(/'([\w./-]+)\.[jt]s'/g)) {
      const file = `${name.startsWith('.') ? posix.join(posix.dirname(path), name) : name}.ts`;
      if (file.startsWith('test/') && files.has(file)) reached.add(file);
    }
  }
  return reached;
}
