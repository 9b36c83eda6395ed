import { CommandError } from '../workspace/command-error.js';
import { sourceFolder } from '../workspace/services.js';
import { findSources } from '../workspace/sources.js';
import type { Changes } from './changes.js';
import { addController } from './controllers.js';
import { checkName, constantName } from './names.js';
import type { GeneratorOptions } from './options.js';
import { addTemplates } from './templates.js';

export function generateJob(changes: Changes, name: string, { service }: GeneratorOptions): string {
  checkName('job', name, 'send-invoice');
  const folder = sourceFolder(service);
  const constant = constantName(name);
  const type = `${service}.${name}`;
  const definition = `define(Recurring)?Job\\(\\s*['"]${service}\\.${name}['"]`;
  const declaration = `\\b(const|class) ${constant}(Handler)?\\b`;
  const [existing] = findSources(folder, new RegExp(`${definition}|${declaration}`));
  if (existing) {
    throw new CommandError(`${existing} has the job "${type}" or the name ${constant} already.`);
  }

  addTemplates(changes, 'job', folder, { file: name, type, Job: constant });
  addController(changes, folder, `${constant}Handler`, name);
  return [
    `Describe the payload in ${folder}/${name}.job.ts, and write the work in ${name}.handler.ts.`,
    `To run it, inject Jobs: await this.jobs.enqueue(tx, ${constant}, payload)`,
  ].join('\n');
}
