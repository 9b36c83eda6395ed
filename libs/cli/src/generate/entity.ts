import { CommandError } from '../workspace/command-error.js';
import { sourceFolder } from '../workspace/services.js';
import { findSources } from '../workspace/sources.js';
import type { Changes } from './changes.js';
import { checkName, pascalCase } from './names.js';
import type { GeneratorOptions } from './options.js';
import { addToConstant } from './source-edits.js';
import { addTemplates } from './templates.js';

/** What the entity's own file refers to, and the table in which TypeORM records migrations. */
const RESERVED = new Set(['column', 'date', 'entity', 'primary-column', 'migrations']);

export function generateEntity(changes: Changes, name: string, options: GeneratorOptions): string {
  checkName('entity', name, 'invoice-line');
  if (RESERVED.has(name)) throw new CommandError(`"${name}" is reserved: TypeORM needs that name.`);
  const folder = sourceFolder(options.service);
  const table = name.replaceAll('-', '_');
  const [existing] = findSources(folder, new RegExp(`@Entity\\(\\s*['"]${table}['"]`));
  if (existing) throw new CommandError(`${existing} has the table "${table}" already.`);

  const Entity = pascalCase(name);
  addTemplates(changes, 'entity', folder, { file: name, table, Entity });
  const addition = { path: `${folder}/entities.ts`, name: Entity, from: `./${name}.entity.js` };
  addToConstant(changes, addition, 'entities');
  return [
    `Describe the columns in ${folder}/${name}.entity.ts.`,
    `Then: npm run waybill -- migration generate ${options.service} add-${name}`,
  ].join('\n');
}
