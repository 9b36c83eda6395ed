// What the example consists of follows from the templates, so that they can change.
import { exampleValues } from '../generate/service.js';
import { fillTemplates } from '../generate/templates.js';
import { CONTRACTS } from '../workspace/contracts.js';
import { idOf, schemaPath, type Service } from '../workspace/services.js';
import { renameReferences } from './references.js';

/** The example as this release would generate it. Each map holds texts by path. */
export interface Example {
  /** The source files that a bare service lacks. */
  code: Map<string, string>;
  contracts: Map<string, string>;
  /** The tests, and the same files as a bare service has them. */
  tests: { path: string; text: string; bare: string }[];
  operations: Map<string, string>;
  schema?: string;
  table: string;
  /** The SQL that makes the table. */
  creation?: string;
}

export function exampleOf(service: Service): Example {
  // It was generated under the service's first name.
  const values = exampleValues(idOf(service));
  const renaming = { from: idOf(service), to: service.name, workspace: '' };
  const fill = (template: string, target = `apps/${service.name}`): [string, string][] =>
    [...fillTemplates(template, target, values)].map(([path, text]) => [
      path,
      renameReferences(path, text, renaming),
    ]);
  const [full, bare] = [fill('service'), new Map(fill('service-bare'))];
  const isMigration = (path: string): boolean => path.includes('/src/migrations/');
  const own = full.filter(([path]) => !bare.has(path) && !isMigration(path));
  const creation = new RegExp(`(?<=\`)\\s*CREATE TABLE ${values.table}\\b[^\`]*`);
  return {
    code: new Map(own.filter(([path]) => path.endsWith('.ts'))),
    contracts: new Map(fill('service-contract', CONTRACTS)),
    tests: full
      .filter(([path]) => path.endsWith('.spec.ts') && bare.has(path))
      .map(([path, text]) => ({ path, text, bare: bare.get(path) ?? '' })),
    operations: new Map(own.filter(([path]) => path.endsWith('/examples.graphql'))),
    schema: new Map(own).get(schemaPath(service.name)),
    table: values.table,
    creation: full.flatMap(
      ([path, text]) => (isMigration(path) && creation.exec(text)?.[0]) || [],
    )[0],
  };
}
