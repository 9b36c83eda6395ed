import { posix } from 'node:path';
import { holds, textOf } from './template.mjs';

/** The workspace's copy of the template's changelog. The plain name is left to the user. */
export const CHANGELOG = 'CHANGELOG-waybill.md';

const TEMPLATE_PASSAGE = /<!-- template -->.*?<!-- \/template -->\n*/gs;
const EXCERPT_MARK = /^ *<!-- from: (.+?) -->\n+/gm;
const RELATIVE_LINK = /\[([^\]]+)\]\(([\w./-]+?)\/?(#[^)]*)?\)/g;
const NAMED_AFTER_WORKSPACE = /\bwaybill(?=(-shared|-kafka|\/gateway)[`\s])/g;
const TABLE_ROW = /^\|.*\n/gm;

/**
 * @returns {string} A page without the template's own passages and what points to missing things,
 * whose Kubernetes examples can be copied as they are.
 */
export function workspacePage(files, path) {
  const { name, scripts } = JSON.parse(textOf(files, 'package.json'));
  const runsMissingScript = (text) =>
    [...text.matchAll(/npm run ([\w:]+)/g)].some(([, script]) => !(script in scripts));
  const describesMissingTests = (row) => {
    const folder = /^\| `(test\/[\w/]+?)\/?`/.exec(row)?.[1];
    return folder !== undefined && !holds(files, folder);
  };
  return textOf(files, path)
    .replaceAll(TEMPLATE_PASSAGE, '')
    .replaceAll('../CHANGELOG.md', `../${CHANGELOG}`)
    .replaceAll(NAMED_AFTER_WORKSPACE, () => name)
    .replaceAll(TABLE_ROW, (row) =>
      runsMissingScript(row) || describesMissingTests(row) ? '' : row,
    )
    .replaceAll(EXCERPT_MARK, (line, source) => (holds(files, source) ? line : ''))
    .replaceAll(RELATIVE_LINK, (link, label, relative) => {
      const target = posix.join(posix.dirname(path), relative);
      // The workspace's README is another text than the template's.
      return holds(files, target) && target !== 'README.md' ? link : label;
    });
}

/** @returns {string} The README, with a list of the pages under docs/. */
export function workspaceReadme(name, text, files) {
  const pages = [...files.keys()]
    .filter((path) => /^docs\/[^/]+\.md$/.test(path))
    .map((path) => `- [${/^# (.+)/m.exec(textOf(files, path))?.[1] ?? path}](${path})`);
  return text.replace('{{name}}', name).replace('{{pages}}', () => pages.join('\n'));
}
