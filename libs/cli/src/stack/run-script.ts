import { existsSync } from 'node:fs';
import type { INestApplicationContext, Type } from '@nestjs/common';
import { createApp, SettingsError } from '@app/platform/tooling/app';
import { CommandError } from '../workspace/command-error.js';
import { importFile } from '../workspace/files.js';
import { findService, idOf, sourceFolder } from '../workspace/services.js';
import { withServiceDatabase } from './service-database.js';
import { readStackSettings } from './settings.js';

type Script = (app: INestApplicationContext, args: string[]) => unknown;

/**
 * `waybill run`. Neither the transport nor the workers start, so what the script enqueues and
 * publishes is stored for the service's own instances. Ends the process, whatever was left open.
 */
export async function runScript(service: string, file: string, args: string[]): Promise<never> {
  const folder = sourceFolder(service);
  if (!existsSync(file)) {
    throw new CommandError(`There is no file ${file}. Give its path from the workspace's root.`);
  }
  await withServiceDatabase(idOf(findService(service)), async (url) => {
    // Before the imports, since a module may read the variables as it loads.
    Object.assign(process.env, {
      AUTH_MODE: process.env.AUTH_MODE || 'open',
      LOG_FORMAT: process.env.LOG_FORMAT || 'pretty',
      PORT: '0',
      DATABASE_URL: url,
      KAFKA_BROKERS: readStackSettings(process.env).kafkaBrokers,
    });
    const { AppModule } = await importFile<{ AppModule: Type }>(`${folder}/app.module.ts`);
    const script = await loadScript(file);
    const app = await createApp(AppModule, process.env).catch((error: unknown) => {
      throw error instanceof SettingsError ? new CommandError(error.message) : error;
    });
    try {
      await app.init();
      await script(app, args);
    } finally {
      await app.close();
    }
  });
  await new Promise((flushed) => process.stdout.write('', flushed));
  process.exit();
}

async function loadScript(file: string): Promise<Script> {
  const { default: script } = await importFile(file);
  if (typeof script === 'function') return script as Script;
  throw new CommandError(
    `${file} must export the function to run: ` +
      'export default async function (app: INestApplicationContext, args: string[]) { ... }',
  );
}
