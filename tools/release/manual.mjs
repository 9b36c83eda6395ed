import { posix } from 'node:path';
import { holds, textOf } from '../shared/files.mjs';

const SHIPPED = /^(docs\/|CHANGELOG\.md$|docker\/(grafana|prometheus)\/)/;
const REPOSITORY_PASSAGE = /<!-- template -->.*?<!-- \/template -->\n*/gs;
const EXCERPT_MARK = /^ *<!-- from: .+? -->\n+/gm;
const RELATIVE_LINK = /\[([^\]]+)\]\(([\w./-]+?)\/?(#[^)]*)?\)/g;

/** @returns {import('../shared/files.mjs').Files} The manual, the alerts and the dashboard, for @app/cli. */
export function manualFiles(repository) {
  const files = new Map([...repository].filter(([path]) => SHIPPED.test(path)));
  for (const path of files.keys()) {
    if (path.endsWith('.md')) files.set(path, { content: shippedPage(files, path) });
  }
  return files;
}

/** A page without what only the repository has. */
function shippedPage(files, path) {
  return textOf(files, path)
    .replaceAll(REPOSITORY_PASSAGE, '')
    .replaceAll(EXCERPT_MARK, '')
    .replaceAll(RELATIVE_LINK, (link, label, relative) =>
      holds(files, posix.join(posix.dirname(path), relative)) ? link : label,
    );
}
