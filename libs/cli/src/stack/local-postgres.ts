// The stack's Postgres, for commands that may find it stopped and may run at the same time.
import { setTimeout as sleep } from 'node:timers/promises';
import { CommandError } from '../workspace/command-error.js';
import { acceptsQueries, withClient } from './databases.js';
import { isListening } from './ports.js';
import { chooseServers, type Server } from './servers.js';
import type { StackSettings } from './settings.js';

// Each command shares this lock while it works. Whoever stops the server has it alone.
const IN_USE = "hashtext('waybill command')";
const STARTING_OR_STOPPING = '57P03';
/** A start or a connection also fails when another command starts or stops the server just then. */
const RETRY_DELAYS_MS = [200, 400, 800, 1_600];
const POLL_INTERVAL_MS = 200;

/** Runs `work` with the server up. If that meant starting it, it is stopped once nobody uses it. */
export async function withLocalPostgres<T>(
  settings: StackSettings,
  work: () => Promise<T>,
): Promise<T> {
  const { postgresUrl } = settings;
  const { host, port } = new URL(postgresUrl);
  let server: Server | undefined;
  let working = false;
  const delays = [...RETRY_DELAYS_MS];

  const attempt = async (): Promise<T> => {
    if (!(await isListening(Number(port)))) {
      server ??= (await chooseServers(settings)).postgres;
      await server?.start();
    }
    return withClient(postgresUrl, async (client) => {
      await client.query(`SELECT pg_advisory_lock_shared(${IN_USE})`);
      // A server that is stopping frees the lock too.
      if (!(await acceptsQueries(postgresUrl))) throw new Error('it takes no more connections');
      working = true;
      return work();
    });
  };

  try {
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        if (working) throw error;
        const { code, message } = error as NodeJS.ErrnoException;
        const delay = code === STARTING_OR_STOPPING ? POLL_INTERVAL_MS : delays.shift();
        if (delay !== undefined) await sleep(delay);
        else if (error instanceof CommandError) throw error;
        else throw new CommandError(`Could not use Postgres at ${host}: ${message || code}`);
      }
    }
  } finally {
    if (server) await stopWhenUnused(server, postgresUrl);
  }
}

async function stopWhenUnused(server: Server, url: string): Promise<void> {
  const stopping = withClient(url, async (client) => {
    // Polling, because a waiting request would hold up a command that the other one runs in turn.
    const isUnused = async (): Promise<boolean> =>
      (await client.query(`SELECT WHERE pg_try_advisory_lock(${IN_USE})`)).rowCount === 1;
    if (!(await isUnused())) {
      console.error('Waiting to stop Postgres, which another command still uses.');
      while (!(await isUnused())) await sleep(POLL_INTERVAL_MS);
    }
    await server.stop();
  });
  // A server that does not answer is of use to nobody.
  await stopping.catch(() => server.stop());
}
