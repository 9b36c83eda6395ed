// A renamed service has its `id` in two places: in its code, which is all that a built service has,
// and in services.json, from which its database is named before any code runs.
import { readFileSync } from 'node:fs';
import { CommandError } from './command-error.js';
import type { Declaration } from './declaration.js';
import { idOf, readServices, type Service } from './services.js';
import { filesThatMayDeclare } from './sources.js';

/** What a service gives to `ServiceModule`. Either is undefined where it is not known. */
export interface Declared {
  name?: string;
  id?: string;
}

/** Throws if the code would take one service's consumer groups to another's database. */
export function checkId(service: Service, { name, id = name }: Declared): void {
  // A service may always have had a name in its code that is not its folder's.
  if (id === undefined || id === idOf(service) || (id === name && name !== service.name)) return;
  throw new CommandError(
    `The id of ${service.name} is "${idOf(service)}" by services.json, and "${id}" by its ` +
      'ServiceModule.forRoot(). If it has been renamed, give its first name as "id" in both.',
  );
}

/** The same for every service, as far as its source tells without being run. */
export async function checkIds(services = readServices()): Promise<void> {
  for (const service of services) {
    const files = filesThatMayDeclare(service.name);
    // The parser is slow to load, and most workspaces have no use for it here.
    if (!service.id && !files.some((it) => /\bid\b/.test(readFileSync(it, 'utf8')))) continue;
    const { findDeclarations } = await import('./declaration.js');
    let found: Declaration[] = [];
    try {
      found = findDeclarations(files);
    } catch {
      // The build says better what is wrong with a file that does not parse.
    }
    const [only, ...others] = found;
    if (!only || others.length > 0 || (only.id && only.id.value === undefined)) continue;
    checkId(service, { name: only.name.value, id: only.id?.value });
  }
}
