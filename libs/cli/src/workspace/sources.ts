import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';

/** The TypeScript files in a folder that hold a match, without the tests. */
export function findSources(folder: string, pattern: RegExp): string[] {
  return globSync(`${folder}/**/*.ts`, { ignore: '**/*.spec.ts' })
    .sort()
    .filter((path) => pattern.test(readFileSync(path, 'utf8')));
}

export function filesThatMayDeclare(service: string): string[] {
  return findSources(`apps/${service}/src`, /ServiceModule/);
}
