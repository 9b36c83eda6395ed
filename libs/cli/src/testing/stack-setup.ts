import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { readServices } from '../workspace/services.js';
import type { StackControls } from './shared-stack.js';
import type { startStack } from './test-stack.js';

/** Vitest's global set-up for the files under test/e2e. */
export function setup(): Promise<() => Promise<void>> {
  return serveStack({});
}

/**
 * Holds the stack behind `sharedStack()`, which test files call from processes of their own. It
 * starts on first use, so that it takes no CPU from the tests that run earlier.
 */
export async function serveStack(env: Record<string, string>): Promise<() => Promise<void>> {
  const [first] = readServices();
  let starting: ReturnType<typeof startStack> | undefined;

  const answer = async (request: IncomingMessage): Promise<unknown> => {
    const args = (await json(request)) as [string, number];
    const { startStack } = await import('./test-stack.js');
    const stack = await (starting ??= startStack({
      env,
      replicas: first ? { [first.name]: 2 } : 1,
    }));
    const method = request.url!.slice(1) as keyof StackControls | 'addresses';
    return method === 'addresses' ? stack : stack[method](...args);
  };
  const server = createServer((request, response) => {
    // A test may pause for longer than a connection is kept, and then race with its closing.
    response.setHeader('connection', 'close');
    answer(request).then(
      (result) => response.end(JSON.stringify({ result })),
      (error: Error) => response.end(JSON.stringify({ error: error.message })),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  process.env.E2E_STACK_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return async () => {
    server.close();
    await (await starting?.catch(() => undefined))?.stop();
  };
}
