import { closeSync, openSync } from 'node:fs';
import { chown, mkdir } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { execa } from 'execa';
import { fillOnce } from './cache.js';
import { Child } from './child.js';
import { acceptsQueries } from './databases.js';
import { LOOPBACK } from './ports.js';
import { postgresBinaries } from './postgres-binaries.js';

export interface PostgresServerOptions {
  directory: string;
  port: number;
  /** Server settings, such as `ssl` or `shared_buffers`. */
  settings?: Record<string, string | number>;
  /** The folder of `initdb` and `postgres`; by default the installed ones, else the embedded. */
  binaries?: string;
}

interface Account {
  uid: number;
  gid: number;
}

/** Postgres as a local process, with durable commits. It keeps its data between starts. */
export class PostgresServer {
  private child?: Child;

  constructor(private readonly options: PostgresServerOptions) {}

  /** The value for POSTGRES_URL: the superuser, who needs no password. */
  get address(): string {
    return `postgres://postgres@${LOOPBACK}:${this.options.port}/postgres`;
  }

  get pid(): number | undefined {
    return this.child?.running ? this.child.pid : undefined;
  }

  /** Resolves when the current process ends, for whatever reason. */
  get exited(): Promise<string> | undefined {
    return this.child?.exited;
  }

  async start(): Promise<void> {
    if (this.child?.running) return;
    const { directory, port } = this.options;
    const binaries = this.options.binaries ?? (await postgresBinaries());
    const account = await postgresAccount();
    await mkdir(directory, { recursive: true });
    await fillOnce(join(directory, 'data'), async (draft) => {
      if (account) await chown(draft, account.uid, account.gid);
      const args = ['--username=postgres', '--auth=trust', '--encoding=UTF8', '--locale=C'];
      await this.run(join(binaries, 'initdb'), draft, [...args, '--no-sync'], account).succeeded();
    });
    const settings = {
      port,
      listen_addresses: LOOPBACK,
      unix_socket_directories: '',
      max_connections: 400,
      ...this.options.settings,
    };
    const args = Object.entries(settings).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
    this.child = this.run(join(binaries, 'postgres'), join(directory, 'data'), args, account);
    await this.child.waitUntil(() => acceptsQueries(this.address));
  }

  /** Ends the open sessions and writes a checkpoint. */
  async stop(): Promise<void> {
    await this.child?.stop('SIGINT');
  }

  /** A crash: every process quits at once, and the next start replays the write-ahead log. */
  async kill(): Promise<void> {
    await this.child?.kill();
  }

  private run(command: string, data: string, args: string[], account?: Account): Child {
    // Another account may be barred from a folder above the data, such as /root. A descriptor
    // that we open for it leads straight in.
    const descriptor = account && process.platform === 'linux' ? openSync(data, 'r') : undefined;
    const path = descriptor === undefined ? resolve(data) : '/proc/self/fd/3';
    const child = new Child(command, ['-D', path, ...args], {
      name: `Postgres (${basename(command)})`,
      cwd: '/',
      env: { PATH: process.env.PATH, LC_ALL: 'C' },
      output: join(this.options.directory, 'postgres.log'),
      killSignal: 'SIGQUIT',
      descriptor,
      ...account,
    });
    if (descriptor !== undefined) closeSync(descriptor);
    return child;
  }
}

/** Postgres refuses to run as root, so root runs it as `nobody`. It must own a TLS key to read it. */
export async function postgresAccount(): Promise<Account | undefined> {
  if (process.getuid?.() !== 0) return undefined;
  const id = async (flag: string): Promise<number> =>
    Number((await execa('id', [flag, 'nobody'])).stdout);
  return { uid: await id('-u'), gid: await id('-g') };
}
