// `@app` is also the prefix that Nest's CLI gives to a project's own libraries.
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { Refusal } from '../shared/programs.mjs';
import { readText } from './project.mjs';

export const LIBRARY = '@app/platform';
export const COMMAND = '@app/cli';
export const SCRIPT = 'waybill';

/** Throws if the project uses one of our names for something of its own. */
export function refuseTakenNames(project) {
  const { root, top, manifest, declared } = project;
  const refuse = (what) => {
    throw new Refusal(`${what}, and Waybill needs that name. Rename it, and run this again.`);
  };
  for (const name of [LIBRARY, COMMAND]) {
    if (manifest.name === name) refuse(`This project is called ${name}`);
    if (name in declared) refuse(`This project depends on an ${name} of its own`);
    if (isLinked(join(top, 'node_modules', name))) refuse(`A package in ${top} is called ${name}`);
  }
  for (const folder of new Set([root, top])) {
    for (const file of readdirSync(folder).filter((it) => /^tsconfig.*\.json$/.test(it))) {
      const path = join(folder, file);
      if (hasAlias(path)) refuse(`${relative(root, path)} has an alias that covers ${LIBRARY}`);
    }
  }
  if ((manifest.scripts?.[SCRIPT] ?? SCRIPT) !== SCRIPT) {
    refuse(`package.json has a script called "${SCRIPT}"`);
  }
}

function isLinked(path) {
  return existsSync(path) && !realpathSync(path).split(sep).includes('node_modules');
}

/** Reads the text, since a tsconfig may have comments. */
function hasAlias(tsconfig) {
  const text = readText(tsconfig).replaceAll(/^\s*\/\/.*/gm, '');
  if (/"@app\/platform(\/[^"]*)?"\s*:/.test(text)) return true;
  // TypeScript goes on to node_modules when a wildcard leads to no file.
  const targets = /"@app\/\*"\s*:\s*\[([^\]]*)/.exec(text)?.[1].match(/[^"\s,]+/g) ?? [];
  const base = join(dirname(tsconfig), /"baseUrl"\s*:\s*"([^"]*)"/.exec(text)?.[1] ?? '.');
  return targets.some((target) => existsSync(join(base, target.replace('*', 'platform'))));
}
