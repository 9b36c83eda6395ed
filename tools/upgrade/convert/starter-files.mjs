// The files that both releases give a workspace to start with, apart from its JSON and the sample.
import { textOf } from '../../shared/files.mjs';
import { isSame } from '../text.mjs';
import { isSamePage } from './copied-code.mjs';
import { merge } from './patch.mjs';
import { GATEWAY_MAIN } from './carry.mjs';

const CONVERTED_ELSEWHERE = /^((apps|libs)\/|[^/]+\.json$)/;
const LINE_LISTS = ['.dockerignore', '.prettierignore', '.npmrc'];
/** The old ones cannot work without the copied code. */
const REPLACED = [GATEWAY_MAIN, 'docker/Dockerfile', 'rspack.config.js', 'vitest.config.ts'];

/** @param {import('./conversion.mjs').Conversion} conversion */
export function convertStarterFiles({ plan, project, base, target, edits }) {
  const kept = [];
  for (const [path, { content, mode }] of target) {
    if (CONVERTED_ELSEWHERE.test(path) && path !== GATEWAY_MAIN) continue;
    const [before, ours] = [base.get(path)?.content, project.read(path)];
    if (path.startsWith('vendor/') || (!before && !ours)) plan.write(path, content, mode);
    // What .gitignore hides must stay hidden.
    else if (!ours || path === '.gitignore') continue;
    else if (isSamePage(path, before ?? '', ours)) plan.write(path, content);
    else if (LINE_LISTS.includes(path)) plan.append(path, newLines(path));
    else if (REPLACED.includes(path)) {
      const merged = path === GATEWAY_MAIN ? undefined : merge(before, ours, content);
      if (merged === undefined) edits.set(path, before);
      plan.write(path, merged ?? content);
    } else if (!isSame(before, content)) kept.push(path);
  }
  plan.note('These stay as you wrote them, though a new workspace has others:', kept);

  function newLines(path) {
    const known = [base.get(path)?.content, project.text(path)].join('\n').split('\n');
    return textOf(target, path)
      .split('\n')
      .filter((line) => /^[^#]/.test(line) && !known.includes(line));
  }
}
