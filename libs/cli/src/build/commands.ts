import type { Command } from 'commander';
import { CommandError } from '../workspace/command-error.js';

export function registerBuild(program: Command): void {
  program
    .command('build')
    .description('bundle the apps into dist/apps/<app>/main.js')
    .argument('[apps...]', 'which apps (default: all)')
    .action(build);
}

async function build(names: string[]): Promise<void> {
  const { GATEWAY, readServices } = await import('../workspace/services.js');
  const { buildApps } = await import('./build.js');
  const known = [GATEWAY, ...readServices()].map((app) => app.name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new CommandError(`There is no app "${unknown}". The apps are ${known.join(', ')}.`);
  }
  const apps = names.length > 0 ? names : known;
  await buildApps(apps, 'dist');
  console.log(`Built ${apps.join(', ')} into dist/apps.`);
}
