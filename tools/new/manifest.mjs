import { holds, textOf } from './template.mjs';

/** @returns {string} package.json under the new name, without what only the missing files need. */
export function workspaceManifest(name, template, kept) {
  const manifest = JSON.parse(textOf(template, 'package.json'));
  const { type, engines, scripts, dependencies, devDependencies } = manifest;
  const { optionalDependencies, overrides, allowScripts } = manifest;
  const missing = [...template.keys()].filter((path) => !kept.has(path));

  const runsMissingFile = (script = '') =>
    script.split(' ').some((word) => /^(test|tools)\//.test(word) && !holds(kept, word));
  const isScriptKept = (key) =>
    !runsMissingFile(scripts[key]) && !runsMissingFile(scripts[key.replace(/^(pre|post)/, '')]);

  const [keptCode, missingCode] = [[...kept.keys()], missing].map((paths) =>
    paths
      .filter((path) => /\.([cm]?js|tsx?|template)$/.test(path) && template.has(path))
      .map((path) => textOf(template, path))
      .join(''),
  );
  const keptScripts = pick(scripts, isScriptKept);
  const isDependencyKept = (dependency) =>
    !isUsedBy(missingCode, dependency) ||
    isUsedBy(keptCode, dependency) ||
    /^@nestjs\/(cli|schematics|testing)$/.test(dependency) ||
    Object.values(keptScripts).some((script) => script.split(' ').includes(dependency));

  const result = {
    name,
    version: '0.1.0',
    private: true,
    type,
    engines,
    scripts: keptScripts,
    dependencies,
    devDependencies: pick(devDependencies, isDependencyKept),
    optionalDependencies,
    overrides,
    allowScripts,
  };
  return `${JSON.stringify(result, null, 2)}\n`;
}

/** @returns {boolean} Whether the code imports the package. */
export function isUsedBy(code, dependency) {
  return new RegExp(`(from |import[ (]|require\\()['"]${dependency}['"/]`).test(code);
}

function pick(object, keep) {
  return Object.fromEntries(Object.entries(object).filter(([key]) => keep(key)));
}
