import type { Command } from 'commander';

export function registerDocker(program: Command): void {
  const docker = program.command('docker').description('run the whole stack in containers');

  docker
    .command('up')
    .description('build the images, start everything and wait until it is healthy')
    .option('--scale <service=n...>', 'instances of a service', [])
    .option('--profile <name...>', 'also run kafka-ui, schema-registry or simulator', [])
    .action(async (options: { scale: string[]; profile: string[] }) => {
      const { up } = await import('./up-and-down.js');
      await up(options.scale, options.profile);
    });

  docker
    .command('down')
    .description('stop and remove the containers')
    .option('--volumes', 'delete the data too', false)
    .action(async (options: { volumes: boolean }) => {
      const { down } = await import('./up-and-down.js');
      await down(options.volumes);
    });
}
