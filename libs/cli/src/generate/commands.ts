import type { Command } from 'commander';
import type { Generator } from './generators.js';
import type { GeneratorOptions } from './options.js';

export function registerGenerate(program: Command): void {
  const generate = program.command('generate').description('write new code, and wire it in');
  const add = (generator: Generator, argument: string, description: string): Command =>
    generate
      .command(`${generator} ${argument}`)
      .description(description)
      .option('--dry-run', 'show the changes, and make none')
      .action((name: string, options: Options) => run(generator, name, options));

  add('service', '<name>', 'a service with a database, a topic, a job, an API and tests').option(
    '--bare',
    'leave out the example',
  );
  add('topic', '<name>', "a topic's contract").option(
    '--service <name>',
    'the service that publishes it',
  );
  add('handler', '<topic>', "a handler of a topic's messages").requiredOption(
    '--service <name>',
    'the service that handles them',
  );
  add('job', '<name>', 'a job and its handler').requiredOption(
    '--service <name>',
    'the service that runs it',
  );
  add('process', '<name>', 'a process, its steps and its test').requiredOption(
    '--service <name>',
    'the service that runs it',
  );
  add('entity', '<name>', 'a TypeORM entity').requiredOption(
    '--service <name>',
    'the service that owns its table',
  );
  add('library', '<name>', 'a Nest module that the apps share, as @app/<name>');
}

interface Options extends GeneratorOptions {
  dryRun?: boolean;
}

async function run(generator: Generator, name: string, options: Options): Promise<void> {
  const { plan } = await import('./generators.js');
  const { changes, next } = await plan(generator, name, options);
  if (options.dryRun) {
    console.log(`${await changes.describe({ diffs: true })}\n\nA dry run: no file was changed.`);
  } else {
    const description = await changes.describe();
    await changes.write();
    console.log(`${description}\n\n${next}`);
  }
}
