// Gives a project the release's packages in place of those that it has.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { specOf, vendorFiles } from '../release/vendor.mjs';
import { textOf } from '../shared/files.mjs';

const OUR_TARBALL = /^app-(platform|gateway|cli)-.+-[0-9a-f]{8}\.tgz$/;
const OUR_SPEC = /file:(?:\.\/)?vendor\/app-(platform|gateway|cli)-[^"/]+\.tgz/g;
const INSTALLER = 'vendor/waybill-install.mjs';

/** @returns {[string, string][]} Each of our packages that package.json depends on, and how. */
export function ourDependencies(project) {
  const { dependencies, devDependencies } = project.json('package.json');
  return Object.entries({ ...devDependencies, ...dependencies }).filter(([name]) =>
    /^@app\/(platform|gateway|cli)$/.test(name),
  );
}

export function isVendored(spec) {
  return spec.match(OUR_SPEC)?.[0] === spec;
}

/**
 * @param {import('./plan.mjs').Plan} plan
 * @param {import('../release/release.mjs').Release} release
 */
export function planSwap(plan, release) {
  const { project } = plan;
  for (const name of readdirSync(join(project.root, 'vendor'))) {
    if (OUR_TARBALL.test(name)) plan.remove(`vendor/${name}`);
  }
  const names = ourDependencies(project).map(([name]) => name);
  for (const [path, { content }] of vendorFiles(release, names)) plan.write(path, content);
  if (project.isWorkspace) plan.write(INSTALLER, textOf(release.template, 'tools/bin/install.mjs'));
  // As text, which keeps the file's layout, and reaches overrides too.
  plan.write(
    'package.json',
    project.text('package.json').replaceAll(OUR_SPEC, (_, name) => specOf(release, `@app/${name}`)),
  );
}
