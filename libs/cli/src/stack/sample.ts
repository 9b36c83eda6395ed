import { existsSync } from 'node:fs';
import { importFile } from '../workspace/files.js';
import { SIMULATOR } from '../workspace/workspace.js';
import { Child } from './child.js';

// What the stack adds for the sample services. A workspace made with `--bare` has neither file.
const ROUTING_SERVER = 'apps/simulator/src/routing-server.ts';

interface RoutingServer {
  url: string;
  close(): Promise<void>;
}

/** The routing server through which `npm run simulate -- --faults` makes calls fail. */
export async function startSampleRouting(
  env: NodeJS.ProcessEnv,
): Promise<RoutingServer | undefined> {
  if (env.ROUTING_URL || !existsSync(ROUTING_SERVER)) return undefined;
  const module = await importFile<{ startRoutingServer(): Promise<RoutingServer> }>(ROUTING_SERVER);
  return module.startRoutingServer();
}

/** Keeps a few transports moving, so that the playground has something to show. */
export function startDemo(graphqlUrl: string, output: (line: string) => void): Child | undefined {
  if (!existsSync(SIMULATOR)) return undefined;
  const args = ['--import=@app/cli/register', SIMULATOR, '--demo', '--url', graphqlUrl];
  return new Child(process.execPath, args, { name: 'The demo', output });
}
