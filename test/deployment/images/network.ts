// Stands in for the network that Compose makes: a namespace with no device but its own loopback, so
// that a container which listens on 0.0.0.0 is still out of anyone's reach.
import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Child } from '../../../libs/cli/src/stack/child.js';
import { program } from '../../support/programs.js';
import { relay } from './relay.mjs';

/** A container's name and port, and the port on this machine's loopback that it is joined to. */
export interface Link {
  name: string;
  port: number;
  hostPort: number;
}

export type Network = Awaited<ReturnType<typeof createNetwork>>;

/** `servers` run on this machine and are reached from within. `published` is the other way round. */
export async function createNetwork(
  directory: string,
  names: string[],
  { servers, published }: { servers: Link[]; published: Link[] },
) {
  // None is 127.0.0.1, so an app that listens only there is not reached, as under Compose.
  const addressOf = (name: string) => `127.0.1.${names.indexOf(name) + 1}`;
  const hosts = join(directory, 'hosts');
  const lines = ['127.0.0.1 localhost', ...names.map((name) => `${addressOf(name)} ${name}`)];
  await writeFile(hosts, `${lines.join('\n')}\n`, { mode: 0o644 });

  // A socket in the file system is the one thing that both sides can reach.
  const inside = ({ name, port }: Link) => ({ host: addressOf(name), port });
  const between = ({ hostPort }: Link) => ({ path: join(directory, `${hostPort}.sock`) });
  const outside = ({ hostPort }: Link) => ({ host: '127.0.0.1', port: hostPort });
  const within = [
    ...servers.map((link) => [inside(link), between(link)]),
    ...published.map((link) => [between(link), inside(link)]),
  ];
  const without = [
    ...servers.map((link) => [between(link), outside(link)]),
    ...published.map((link) => [outside(link), between(link)]),
  ];

  let isReady = false;
  const script = resolve(import.meta.dirname, 'relay.mjs');
  const up = ['sh', '-c', '"$0" link set lo up && exec "$@"', await program('ip')];
  const holder = new Child(
    await program('unshare'),
    ['--net', ...up, process.execPath, script, JSON.stringify(within)],
    { name: 'The network', output: (line) => (isReady ||= line === 'listening') },
  );
  await holder.waitUntil(async () => isReady);
  const relays = await Promise.all(without.map(relay));

  return {
    hosts,
    /** Put before a command, this runs it in the network. */
    enter: [await program('nsenter'), `--net=/proc/${holder.pid}/ns/net`],
    async close() {
      for (const server of relays) server.close();
      await holder.kill();
    },
  };
}
