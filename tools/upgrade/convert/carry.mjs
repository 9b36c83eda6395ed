// The edits of the copied code that a workspace now makes through an option.
import { textOf } from '../../shared/files.mjs';
import { plain } from '../text.mjs';

export const GATEWAY_MAIN = 'apps/gateway/src/main.ts';

const TEMPLATE = /^tools\/generate\/templates\/([^/]+)\//;
const LIMITS = 'apps/gateway/src/limits/limits.ts';
const LIMIT = /^ +(\w+): (\d[\d_ *]*),( *\/\/.*)?\n/gm;

/**
 * A folder of the user's takes the place of the package's, so all of it is copied.
 *
 * @param {import('./conversion.mjs').Conversion} conversion
 */
export function carryTemplates({ plan, project, edits, carried }) {
  const folderOf = (path) => TEMPLATE.exec(path)?.[1];
  const edited = new Set([...edits.keys()].map(folderOf));
  const files = project
    .list()
    .filter((it) => folderOf(it) && edited.has(folderOf(it)) && project.read(it));
  for (const path of files) {
    plan.write(path.replace(TEMPLATE, 'templates/waybill/$1/'), project.read(path));
  }
  const folders = new Set(files.map(folderOf));
  for (const path of edits.keys()) if (folders.has(folderOf(path))) carried.add(path);
  plan.note(
    'The generators now take your edited templates from:',
    [...folders].map((it) => `templates/waybill/${it}`),
  );
}

/** @param {import('./conversion.mjs').Conversion} conversion */
export function carryLimits({ plan, project, target, edits, carried }) {
  if (!edits.get(LIMITS) || !project.read(LIMITS)) return;
  const texts = [plain(edits.get(LIMITS)), project.text(LIMITS)];
  const [before, ours] = texts.map(
    (it) => new Map([...it.matchAll(LIMIT)].map(([, name, value]) => [name, value])),
  );
  const changed = [...ours].filter(
    ([name, value]) => before.has(name) && before.get(name) !== value,
  );
  if (changed.length > 0) {
    const limits = `{ limits: { ${changed.map((it) => it.join(': ')).join(', ')} } }`;
    plan.write(
      GATEWAY_MAIN,
      textOf(target, GATEWAY_MAIN).replace('startGateway()', `startGateway(${limits})`),
    );
    plan.note(`${GATEWAY_MAIN} now has your limits: startGateway(${limits})`);
  }
  const [first, second] = texts.map((it) => it.replaceAll(LIMIT, '$1\n'));
  if (first === second) carried.add(LIMITS);
  else
    plan.leaveToUser(
      `Set each limit that you changed with startGateway({ limits }) in ${GATEWAY_MAIN}.`,
    );
}
