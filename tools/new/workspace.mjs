// The files that a workspace starts with, except those that `waybill sync` writes.
import { specOf, vendorFiles } from '../release/vendor.mjs';
import { textOf } from '../shared/files.mjs';

/** @typedef {import('../shared/files.mjs').Files} Files */

const OWN_FILES = /^tools\/new\/files\/(.+)\.template$/;

const AS_IN_THE_REPOSITORY = [
  /^(\.env\.example|\.prettierrc|rspack\.config\.js|apps\/gateway\/src\/main\.ts)$/,
  /^docker\/(create-databases\.sql|k8s-backlog\/adapter-values\.yaml)$/,
];
const SAMPLE = /^(apps\/(?!gateway\/)|libs\/contracts\/|services\.json$)/;

/** What only the sample imports. */
const SAMPLE_PACKAGES = ['@types/ms', 'commander', 'ms', 'p-limit'];

/** @returns {Files} */
export function workspaceFiles(release, { name, bare }) {
  const { template } = release;
  const files = new Map(vendorFiles(release, [...release.tarballs.keys()]));
  for (const [path, file] of template) {
    const own = OWN_FILES.exec(path)?.[1];
    if (own)
      files.set(own, { ...file, content: String(file.content).replaceAll('{{name}}', name) });
  }
  for (const [path, file] of template) {
    const isKept = AS_IN_THE_REPOSITORY.some((pattern) => pattern.test(path));
    if (isKept || (!bare && SAMPLE.test(path))) files.set(path, file);
  }
  files.set('vendor/waybill-install.mjs', template.get('tools/bin/install.mjs'));
  files.set('package.json', asJson(manifest(release, textOf(files, 'package.json'), bare)));
  files.set('package-lock.json', asJson(lockFile(template)));
  return files;
}

/** The template names the dependencies, and the repository's own package.json their versions. */
function manifest(release, text, bare) {
  const own = JSON.parse(text);
  const { dependencies, devDependencies } = JSON.parse(textOf(release.template, 'package.json'));
  const versions = { ...dependencies, ...devDependencies };
  const versionOf = (name) => (release.tarballs.has(name) ? specOf(release, name) : versions[name]);
  const listed = (names) =>
    Object.fromEntries(
      names
        .filter((name) => !(bare && SAMPLE_PACKAGES.includes(name)))
        .map((name) => [name, versionOf(name)]),
    );
  if (bare) delete own.scripts.simulate;
  return {
    ...own,
    dependencies: listed(
      [...own.dependencies, ...Object.keys(dependencies)].sort((a, b) => a.localeCompare(b, 'en')),
    ),
    devDependencies: listed(own.devDependencies),
  };
}

/** The versions that the release was tested with. npm fits the rest to the workspace. */
function lockFile(template) {
  const lock = JSON.parse(textOf(template, 'package-lock.json'));
  const kept = Object.entries(lock.packages).filter(([path]) =>
    /^node_modules\/(?!@app\/)/.test(path),
  );
  return { ...lock, packages: { '': {}, ...Object.fromEntries(kept) } };
}

function asJson(value) {
  return { content: `${JSON.stringify(value, null, 2)}\n` };
}
