import { posix } from 'node:path';
import { textOf } from './template.mjs';

const TEMPLATE_PASSAGE = /<!-- template -->.*?<!-- \/template -->\n*/gs;

/** @returns {string} A page without the template's own passages and its pointers to missing files. */
export function workspacePage(files, path) {
  const exists = (target) => [...files.keys()].some((file) => `${file}/`.startsWith(`${target}/`));
  return textOf(files, path)
    .replaceAll(TEMPLATE_PASSAGE, '')
    .replaceAll(/^ *<!-- from: (.+?) -->\n/gm, (line, source) => (exists(source) ? line : ''))
    .replaceAll(/\[([^\]]+)\]\(([\w./-]+?)\/?(#[^)]*)?\)/g, (link, label, target) =>
      exists(posix.join(posix.dirname(path), target)) ? link : label,
    );
}

/** @returns {string} The README, with a list of the pages under docs/. */
export function workspaceReadme(name, text, files) {
  const pages = [...files.keys()]
    .filter((path) => /^docs\/[^/]+\.md$/.test(path))
    .map((path) => `- [${/^# (.+)/m.exec(textOf(files, path))?.[1] ?? path}](${path})`);
  return text.replace('{{name}}', name).replace('{{pages}}', () => pages.join('\n'));
}
