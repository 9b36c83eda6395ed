// The sample is the user's by now, but takes the release's changes where they fit.
import { Refusal } from '../../shared/programs.mjs';
import { isSame, plain } from '../text.mjs';
import { diff, merge } from './patch.mjs';

const SERVICES = /^(apps\/(?!gateway\/|simulator\/)|libs\/contracts\/)/;
const DERIVED = /\/(schema\.graphql|tsconfig\.app\.json)$/;
const [OLD_SIMULATOR, SIMULATOR] = ['tools/simulator/', 'apps/simulator/src/'];
const SAMPLE_PATCH = 'waybill-sample.patch';
const STATEMENT = /^(?:import|export) [^;]+? from '(.+)';\n/gm;

/** @param {import('./conversion.mjs').Conversion} conversion */
export function convertSample(conversion) {
  convertServices(conversion);
  moveSimulator(conversion);
}

/** All changes or none, because a change in one service counts on those in the others. */
function convertServices({ plan, project, base, target }) {
  const paths = [...target.keys()].filter((it) => SERVICES.test(it) && !DERIVED.test(it));
  const isDeleted = (path) => base.has(path) && !project.has(path);
  if (paths.every((it) => !it.startsWith('apps/') || !project.has(it))) return;

  const changes = paths
    .map((path) => [path, base.get(path)?.content, target.get(path).content])
    .filter(
      ([path, before, after]) =>
        !isSame(before, after) && !(path.endsWith('.spec.ts') && isDeleted(path)),
    );
  const merged = changes.map(([path, before, after]) => {
    const sides = [before, project.read(path), after];
    const isList = path.endsWith('/index.ts') && !sides.includes(undefined);
    return [path, isList ? mergeIndex(...sides.map(plain)) : merge(...sides)];
  });
  const conflicts = merged.filter(([, content]) => content === undefined).map(([path]) => path);
  if (conflicts.length === 0) {
    for (const [path, content] of merged) plan.write(path, content);
    return;
  }
  plan.write(SAMPLE_PATCH, diff(changes));
  plan.leaveToUser(
    "The sample's services stay as you have them, because the release's changes to them do not " +
      `fit yours. To take those, run git apply --reject ${SAMPLE_PATCH}, and settle:`,
    conflicts,
  );
}

/** Both sides add to a list of contracts or of migrations, and at the same place. */
function mergeIndex(base, ours, theirs) {
  const statements = (text) =>
    new Map([...text.matchAll(STATEMENT)].map(([it, from]) => [from, it]));
  const [before, after] = [base, theirs].map(statements);
  let text = ours;
  for (const [from, statement] of after) {
    const old = before.get(from);
    if (old === statement) continue;
    const last = [...statements(text).values()].at(-1);
    if (old ? !text.includes(old) : !last || statements(text).has(from)) return undefined;
    text = text.replace(old ?? last, () => (old ? '' : last) + statement);
    if (!statement.startsWith('import')) continue;
    // Migrations run by their timestamps, wherever they stand in the list.
    const list = /^(export const migrations\b[^=]*= \[[^\]/]*\w),?\s*\]/m;
    if (!list.test(text)) return undefined;
    text = text.replace(list, `$1, ${/\{ (\w+) \}/.exec(statement)[1]}]`);
  }
  return text;
}

function moveSimulator({ plan, project, base, target, edits }) {
  const own = project.list('--', OLD_SIMULATOR).filter((path) => project.read(path));
  if (own.length === 0) return;
  if (project.has(SIMULATOR)) {
    throw new Refusal(
      `The sample's simulator moves to ${SIMULATOR}, which exists. Rename yours first.`,
    );
  }
  for (const [path, { content }] of target) {
    const isNew = path.startsWith(SIMULATOR) && !base.has(path.replace(SIMULATOR, OLD_SIMULATOR));
    if (isNew) plan.write(path, content);
  }
  for (const from of own) {
    const to = from.replace(OLD_SIMULATOR, SIMULATOR);
    const [before, theirs] = [base.get(from)?.content, target.get(to)?.content];
    const merged = theirs ? merge(before, project.read(from), theirs) : project.read(from);
    if (merged === undefined) edits.set(from, before);
    plan.remove(from);
    plan.write(to, merged ?? theirs);
  }
}
