import { existsSync } from 'node:fs';
import { applyEdits, modify } from 'jsonc-parser';
import { libraryProject } from '../sync/nest-files.js';
import { CommandError } from '../workspace/command-error.js';
import { NEST_CLI, parseNestCli } from '../workspace/nest-cli.js';
import type { Changes } from './changes.js';
import { checkName, pascalCase } from './names.js';
import { addTemplates } from './templates.js';

/** The files, the project and the aliases that Nest's own schematic makes. */
export function generateLibrary(changes: Changes, name: string): string {
  checkName('library', name, 'money');
  const { projects = {}, defaultLibraryPrefix = '@app' } = parseNestCli(changes.read(NEST_CLI));
  const folder = `libs/${name}`;
  const alias = defaultLibraryPrefix ? `${defaultLibraryPrefix}/${name}` : name;
  if (Object.hasOwn(projects, name) || existsSync(folder) || existsSync(`node_modules/${alias}`)) {
    throw new CommandError(`"${name}" is taken: the workspace has a project of that name.`);
  }

  addTemplates(changes, 'library', folder, { name, Name: pascalCase(name) });
  const set = (file: string, path: string[], value: unknown): void => {
    const text = changes.read(file);
    changes.set(file, applyEdits(text, modify(text, path, value, { formattingOptions: {} })));
  };
  set(NEST_CLI, ['projects', name], {
    ...libraryProject(name),
    entryFile: 'index',
    compilerOptions: { tsConfigPath: `${folder}/tsconfig.lib.json` },
  });
  set('tsconfig.json', ['compilerOptions', 'paths', alias], [`./${folder}/src/index.ts`]);
  set('tsconfig.json', ['compilerOptions', 'paths', `${alias}/*`], [`./${folder}/src/*`]);
  return [
    `Write its code in ${folder}/src, and import it from '${alias}'.`,
    `Run its tests: npm test -- ${folder}`,
  ].join('\n');
}
