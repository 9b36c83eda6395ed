import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { readServices } from '../../libs/cli/src/workspace/services.js';
import { startStack, type StackControls } from './stack.js';
import { startTraceReceiver } from './trace-receiver.js';

/**
 * Holds the stack behind `sharedStack()`, which test files call from processes of their own. It
 * starts on first use, so that it takes no CPU from the tests that run earlier.
 */
export async function setup() {
  const [first] = readServices();
  const traces = await startTraceReceiver();
  process.env.E2E_TRACES_URL = traces.url;
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: traces.url, OTEL_BSP_SCHEDULE_DELAY: '500' };
  let starting: ReturnType<typeof startStack> | undefined;

  const answer = async (request: IncomingMessage) => {
    const args = (await json(request)) as [string, number];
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
    traces.close();
  };
}
