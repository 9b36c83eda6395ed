import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';

/** The TypeScript files of a service, without its tests. */
export function sourcesOf(service: string): string[] {
  return globSync(`apps/${service}/src/**/*.ts`, { ignore: '**/*.spec.ts' }).sort();
}

export function filesThatMayDeclare(service: string): string[] {
  return sourcesOf(service).filter((path) => readFileSync(path, 'utf8').includes('ServiceModule'));
}
