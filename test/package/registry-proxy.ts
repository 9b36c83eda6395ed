// Shows what npm asks of the registry, by standing in front of the one that is configured.
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { gunzipSync } from 'node:zlib';
import { shell } from '../scaffold/workspace.js';

const OURS = /(?<=^|[/"])(@app\/[\w-]+|waybill)(?=$|[/"])/g;

/**
 * Give `env` to a shell, and expect `ours` to stay empty. A request that names one of our packages
 * goes no further, and neither does an audit. npm audits as it does by default, unless the project
 * or the command says otherwise.
 */
export async function startRegistryProxy() {
  const folder = await mkdtemp(join(tmpdir(), 'waybill-test-'));
  const setting = async (name: string) => (await shell(folder)`npm config get ${name}`).stdout;
  const [registry, cache] = await Promise.all([setting('registry'), setting('cache')]);
  const upstream = new URL(registry);
  const requests: string[] = [];
  const ours: string[] = [];

  async function answer(request: IncomingMessage, response: ServerResponse) {
    const path = decodeURIComponent(request.url!);
    const sent = await buffer(request);
    const body = String(request.headers['content-encoding'] === 'gzip' ? gunzipSync(sent) : sent);
    const named = [...new Set([path, body].flatMap((text) => text.match(OURS) ?? []))];
    requests.push(`${request.method} ${path}`);
    if (named.length > 0) ours.push(`${request.method} ${path}: ${named.join(', ')}`);

    if (request.method !== 'GET' || named.length > 0) {
      const status = path.includes('/security/') ? 200 : 404;
      return void response.writeHead(status, { 'content-type': 'application/json' }).end('{}');
    }
    const passed = await fetch(upstream.origin + request.url, {
      headers: { accept: request.headers.accept ?? '*/*' },
    });
    response.writeHead(passed.status, {
      'content-type': passed.headers.get('content-type') ?? 'application/octet-stream',
    });
    await pipeline(passed.body ?? [], response);
  }

  const server = createServer(
    (request, response) => void answer(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}${upstream.pathname}`;
  // In a user's file, since a variable would overrule the project's .npmrc.
  const userconfig = join(folder, 'npmrc');
  await writeFile(userconfig, 'audit=true\nupdate-notifier=false\n');

  return {
    env: {
      npm_config_userconfig: userconfig,
      npm_config_registry: url,
      npm_config_cache: cache,
    },
    /** Each as `GET /zod`. */
    requests,
    /** Those that hold `waybill` or an `@app/` name, in the path or the body. */
    ours,
    async close() {
      server.closeAllConnections();
      server.close();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
