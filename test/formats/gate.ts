import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import type { Registry } from './registry.js';

/** Stands before the registry as a managed one's front does: it asks for credentials, and can fail. */
export async function gateTo(registry: Registry) {
  const state = { url: '', password: 'p@ss:wörd', down: false };
  const server = createServer((incoming, answer) => {
    if (state.down) return void incoming.socket.destroy();
    const expected = `Basic ${Buffer.from(`key:${state.password}`).toString('base64')}`;
    if (incoming.headers.authorization !== expected) return void answer.writeHead(401).end('No');
    const { url: path, method, headers } = incoming;
    const onward = request(
      { host: '127.0.0.1', port: registry.port, path, method, headers },
      (it) => it.pipe(answer.writeHead(it.statusCode, it.headers)),
    );
    incoming.pipe(onward.on('error', () => answer.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  state.url = registry.url.replace(
    `:${registry.port}`,
    `:${(server.address() as AddressInfo).port}`,
  );
  return state;
}
