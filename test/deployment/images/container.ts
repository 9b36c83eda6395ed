import { execa } from 'execa';
import { Child } from '../../../libs/cli/src/stack/child.js';
import { program } from '../../support/programs.js';
import type { Buildah } from './buildah.js';
import type { Network } from './network.js';

/** Starts one service of a Compose file, from what the file and its image state. */
export async function startContainer(buildah: Buildah, network: Network, name: string, service) {
  const { config } = await buildah.inspect(service.image);
  const id = await buildah.run(['from', '--pull-never', service.image]);
  const flags = [
    '--isolation=chroot',
    '--no-hosts',
    `--volume=${network.hosts}:/etc/hosts:ro`,
    ...(service.volumes ?? []).map((it) => `--volume=${it.source}:${it.target}:ro`),
    ...Object.entries<string>(service.environment ?? {}).map(
      ([key, value]) => `--env=${key}=${value}`,
    ),
  ];
  const [file, ...run] = [...network.enter, ...buildah.command, 'run', ...flags];
  const argsFor = (command: string[], user?: string) => [
    ...run,
    ...(user ? [`--user=${user}`] : []),
    id,
    '--',
    ...command,
  ];
  // Buildah would hand this machine's proxy settings to the container.
  const env = { PATH: process.env.PATH };
  const exec = (command: string[], user = service.user) =>
    execa(file!, argsFor(command, user), { env, extendEnv: false, stdin: 'ignore' });

  // An entry point in the Compose file also drops the image's command.
  const command = service.entrypoint
    ? [...service.entrypoint, ...(service.command ?? [])]
    : [...(config.Entrypoint ?? []), ...(service.command ?? config.Cmd)];
  const log: string[] = [];
  const child = new Child(file!, argsFor(command, service.user), {
    name,
    env,
    output: (line) => log.push(line),
    // On this signal Buildah kills what it runs, which SIGKILL would leave behind.
    killSignal: 'SIGTERM',
  });

  function isHealthy() {
    const [form, ...words] = service.healthcheck.test;
    const check = exec(form === 'CMD' ? words : ['/bin/sh', '-c', ...words]);
    return check.then(Boolean, () => false);
  }

  return {
    log,
    exec,
    child,
    /** Signals the container's main process, as an engine does. */
    async signal(signal: NodeJS.Signals) {
      process.kill(await mainProcess(child.pid!), signal);
    },
    /** Waits for a condition of `depends_on`. */
    async reach(condition: string) {
      if (condition === 'service_healthy') await child.waitUntil(isHealthy);
      if (condition === 'service_completed_successfully') await child.succeeded();
    },
  };
}

/** The first process below Buildah that is not one of Buildah's own. */
async function mainProcess(parent: number): Promise<number> {
  const { stdout } = await execa(await program('ps'), ['--ppid', `${parent}`, '-o', 'pid=,args=']);
  const [pid, name] = stdout.trim().split(/\s+/);
  return name!.includes('buildah') ? mainProcess(Number(pid)) : Number(pid);
}
