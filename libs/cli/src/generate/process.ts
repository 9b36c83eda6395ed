import { CommandError } from '../workspace/command-error.js';
import { sourceFolder } from '../workspace/services.js';
import { findSources } from '../workspace/sources.js';
import type { Changes } from './changes.js';
import { addController } from './controllers.js';
import { checkName, constantName } from './names.js';
import type { GeneratorOptions } from './options.js';
import { addTemplates } from './templates.js';

const IMPORTED = ['On', 'OnStart', 'OnTimer', 'Processes', 'Step', 'TestApp'];

export function generateProcess(
  changes: Changes,
  name: string,
  { service }: GeneratorOptions,
): string {
  checkName('process', name, 'checkout');
  const folder = sourceFolder(service);
  const constant = constantName(name);
  if (IMPORTED.includes(constant)) {
    throw new CommandError(
      `"${name}" is reserved: the process's files import another ${constant}.`,
    );
  }
  const definition = `defineProcess\\(\\s*['"]${name}['"]`;
  const declaration = `\\b(const|class) (${constant}(Steps)?|Confirm${constant})\\b`;
  const [existing] = findSources(folder, new RegExp(`${definition}|${declaration}`));
  if (existing) {
    throw new CommandError(
      `${existing} has the process "${name}" or the name ${constant} already.`,
    );
  }

  addTemplates(changes, 'process', folder, { file: name, Process: constant });
  addController(changes, folder, `${constant}Steps`, name);
  return [
    `Describe the state in ${folder}/${name}.process.ts, and write the steps in ${name}.handler.ts.`,
    `To start one, inject Processes: await this.processes.start(tx, ${constant}, id, state)`,
    `Its test: npx vitest run ${folder}/${name}.process.db.spec.ts`,
  ].join('\n');
}
