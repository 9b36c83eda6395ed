import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Type } from '@nestjs/common';
import type { Migrations } from '../../libs/platform/src/database/migrate.js';
import { sourceFolder } from '../generate/names.js';
import { CommandError } from '../workspace/command-error.js';

export function loadEntities(service: string): Promise<Type[]> {
  return loadList(`${sourceFolder(service)}/entities.ts`, 'entities');
}

export function loadMigrations(service: string): Promise<Migrations> {
  return loadList(`${sourceFolder(service)}/migrations/index.ts`, 'migrations');
}

async function loadList<Item>(path: string, name: string): Promise<Item[]> {
  const url = pathToFileURL(resolve(path)).href;
  const list = existsSync(path) && ((await import(url)) as Record<string, unknown>)[name];
  if (!Array.isArray(list)) throw new CommandError(`${path} must export a list named "${name}".`);
  return list as Item[];
}
