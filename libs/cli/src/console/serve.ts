import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { CONSOLE_POLICY, consolePage, otherSite } from '@app/platform/tooling/console';
import { describeError } from '@app/platform/tooling/util';
import { Refused } from '../ops/http-api.js';
import { LOOPBACK } from '../stack/ports.js';
import { stopRequested } from '../stack/stop-request.js';
import { CommandError } from '../workspace/command-error.js';
import { packageFile } from '../workspace/package-file.js';
import { ServiceProxy } from './service-proxy.js';

const API = '/console/api/';
const BUNDLE = new Map([
  ['/console/main.js', 'text/javascript'],
  ['/console/main.css', 'text/css'],
]);

/** It holds no token. The page asks for one, so reaching this port gives nobody more than they had. */
export async function serveConsole(url: string, port = 0): Promise<void> {
  const proxy = await ServiceProxy.connect(url);
  const server = createServer((request, response) => {
    answer(proxy, request, response).catch((error: unknown) => refuse(response, error));
  });
  await once(server.listen(port, LOOPBACK), 'listening').catch((error: unknown) => {
    throw new CommandError(
      `Cannot serve the console: ${describeError(error)}. Try another --port.`,
    );
  });
  const address = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/console`;
  const stopped = stopRequested();
  console.log(`The console of ${proxy.origin} is at ${address}. Ctrl-C stops it.`);
  await stopped;
  process.exit(0);
}

async function answer(
  proxy: ServiceProxy,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  response.setHeader('Content-Security-Policy', CONSOLE_POLICY);
  response.setHeader('X-Content-Type-Options', 'nosniff');
  response.setHeader('Cache-Control', 'no-store');
  // The service sees none of the browser's headers, so it cannot make this check itself.
  const header = otherSite(request.headers);
  if (header) throw new Refused(403, `The ${header} of this request belongs to another site`);

  const { pathname, search } = new URL(request.url ?? '/', 'http://console');
  if (pathname.startsWith(API)) {
    return proxy.pass(pathname.slice(API.length), search, request, response);
  }
  const type = BUNDLE.get(pathname);
  if (type) {
    const content = await readFile(packageFile(`dist${pathname}`));
    response.writeHead(200, { 'Content-Type': `${type}; charset=utf-8` }).end(content);
  } else if (/^\/console\/?$/.test(pathname)) {
    response.writeHead(200, { 'Content-Type': 'text/html' }).end(consolePage('console command'));
  } else if (pathname === '/') {
    response.writeHead(302, { Location: '/console' }).end();
  } else {
    throw new Refused(404, 'There is no such page. The console is at /console.');
  }
}

function refuse(response: ServerResponse, error: unknown): void {
  // Closing the connection is all that can still be said.
  if (response.headersSent) return void response.destroy();
  const statusCode = error instanceof Refused ? error.status : 500;
  response
    .writeHead(statusCode, { 'Content-Type': 'application/json' })
    .end(JSON.stringify({ statusCode, message: describeError(error) }));
}
