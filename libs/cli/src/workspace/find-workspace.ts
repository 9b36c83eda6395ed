import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The nearest folder at or above `directory` that has a services.json, unless `waybill init` has been there. */
export function findWorkspace(directory: string): string | undefined {
  if (isExistingApp(directory)) return undefined;
  if (existsSync(join(directory, 'services.json'))) return directory;
  return directory === dirname(directory) ? undefined : findWorkspace(dirname(directory));
}

/** Such a project may have a services.json that means something else, but it has no gateway. */
function isExistingApp(directory: string): boolean {
  const vendor = join(directory, 'vendor');
  const files = existsSync(join(vendor, 'waybill.json')) ? readdirSync(vendor) : [];
  const holds = (name: string): boolean => files.some((file) => file.startsWith(`app-${name}-`));
  return holds('platform') && !holds('gateway');
}
