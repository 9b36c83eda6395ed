import { existsSync } from 'node:fs';
import type { Type } from '@nestjs/common';
import type { Migrations } from '../../libs/platform/src/database/migrate.js';
import { CommandError } from '../workspace/command-error.js';
import { importFile } from '../workspace/files.js';
import { sourceFolder } from '../workspace/services.js';

export function loadEntities(service: string): Promise<Type[]> {
  return loadList(`${sourceFolder(service)}/entities.ts`, 'entities');
}

export function loadMigrations(service: string): Promise<Migrations> {
  return loadList(`${sourceFolder(service)}/migrations/index.ts`, 'migrations');
}

async function loadList<Item>(path: string, name: string): Promise<Item[]> {
  const list = existsSync(path) && (await importFile(path))[name];
  if (!Array.isArray(list)) throw new CommandError(`${path} must export a list named "${name}".`);
  return list as Item[];
}
