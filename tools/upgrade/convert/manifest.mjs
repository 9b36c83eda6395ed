// package.json and its lock file.
import { LOCK_FILE } from '../project.mjs';
import { isSame, parseJson, printJson } from '../text.mjs';
import { mergeKeys } from './merge-keys.mjs';
import { CODE, importsOf } from './references.mjs';

const SECTIONS = ['dependencies', 'devDependencies', 'optionalDependencies'];
const SCHEMATICS = /^(tools\/schematics|(node_modules\/)?@app\/schematics)$/;
const INSTALL = 'node vendor/waybill-install.mjs';
const COMMANDS = [
  [/node (\.\/)?tools\/bin\/install\.mjs/g, INSTALL],
  [/node (\.\/)?tools\/bin\/waybill\.mjs/g, 'waybill'],
  [/node (\.\/)?tools\/bin\/run\.mjs/g, 'node --import @app/cli/register'],
  [/tools\/simulator\//g, 'apps/simulator/src/'],
  [/ && tsc -p apps\/gateway\/console/g, ''],
];

/** @param {import('./conversion.mjs').Conversion} conversion */
export function convertManifest(conversion) {
  const { plan, project, base, target } = conversion;
  const path = 'package.json';
  const [before, theirs] = [base, target].map((it) => parseJson(path, it.get(path).content));
  const ours = project.json(path);
  const manifest = { ...ours, scripts: mergeKeys(before.scripts, ours.scripts, theirs.scripts) };
  for (const [name, script] of Object.entries(manifest.scripts ?? {})) {
    manifest.scripts[name] = convertScript(script, theirs.scripts[name]);
  }

  const isUsed = usedBy(conversion, manifest.scripts);
  for (const section of SECTIONS) {
    const used = Object.entries(ours[section] ?? {}).filter(([name]) => isUsed(name));
    const merged = mergeKeys(before[section], ours[section] ?? {}, theirs[section] ?? {});
    const entries = Object.entries({ ...Object.fromEntries(used), ...merged })
      .filter(([name]) => !SCHEMATICS.test(name))
      // npm takes a package that is in both lists for a development one, and the image would lack it.
      .filter(([name]) => section === 'dependencies' || !manifest.dependencies[name])
      .sort(([a], [b]) => a.localeCompare(b, 'en'));
    manifest[section] = entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }
  plan.write(path, printJson(manifest));
  if (project.has(LOCK_FILE)) convertLockFile(conversion);
}

/** A script has no `pre` script any more, so it installs for itself. */
function convertScript(script, wanted) {
  const converted = COMMANDS.reduce((text, [old, now]) => text.replaceAll(old, now), script);
  const needsInstall = converted !== script || wanted?.startsWith(INSTALL);
  return needsInstall && !converted.includes(INSTALL) ? `${INSTALL} && ${converted}` : converted;
}

/** @returns {(name: string) => boolean} Whether the user's own code or scripts need a package. */
function usedBy({ plan, project, target }, scripts) {
  const names = new Set(
    [...project.list(), ...plan.files.keys()]
      .filter((it) => CODE.test(it.replace(/\.template$/, '')))
      .filter((it) => !isSame(plan.read(it), target.get(it)?.content))
      .flatMap((it) => importsOf(plan.read(it)))
      .concat(Object.values(scripts ?? {}).flatMap((it) => it.split(/[\s=]/)))
      .map((it) => /^(@[^/]+\/)?[^/]*/.exec(it)[0]),
  );
  return (name) => names.has(name.replace(/^@types\//, ''));
}

/** The user's versions, and the release's for what is new. `npm install` prunes the result. */
function convertLockFile({ plan, project, target }) {
  const ours = project.json(LOCK_FILE);
  const { packages } = parseJson(LOCK_FILE, target.get(LOCK_FILE).content);
  const kept = Object.entries({ ...packages, ...ours.packages }).filter(
    ([path]) => !SCHEMATICS.test(path),
  );
  plan.write(LOCK_FILE, printJson({ ...ours, packages: Object.fromEntries(kept) }));
}
