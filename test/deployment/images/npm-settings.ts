// What npm needs inside a build to reach the registry that it reaches on this machine.
import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';

/** Where a build sees the settings, the certificates and npm's cache. */
export const MOUNTED = { settings: '/root/.npmrc', ca: '/run/npm-ca.pem', cache: '/run/npm-cache' };

/** Gives the mounts for a build, and `lookups`: each request for a package under @app. */
export async function npmSettings(directory: string) {
  const setting = async (name: string) => {
    const { stdout } = await execa('npm', ['config', 'get', name]);
    return stdout === 'null' ? undefined : stdout;
  };
  const lookups: string[] = [];
  const ownScope = createServer((request, response) => {
    lookups.push(request.url!);
    response.writeHead(404).end();
  });
  await once(ownScope.listen(0, '127.0.0.1'), 'listening');

  const ca = (await setting('cafile')) ?? process.env.NODE_EXTRA_CA_CERTS;
  const cache = (await setting('cache'))!;
  const lines = [
    `registry=${await setting('registry')}`,
    `@app:registry=http://127.0.0.1:${(ownScope.address() as AddressInfo).port}`,
    `cache=${MOUNTED.cache}`,
    'prefer-offline=true',
    'update-notifier=false',
    ...(ca ? [`cafile=${MOUNTED.ca}`] : []),
  ];
  const file = join(directory, 'npmrc');
  await writeFile(file, lines.join('\n'));
  await mkdir(cache, { recursive: true });
  const mounts = [
    `${file}:${MOUNTED.settings}:ro`,
    `${cache}:${MOUNTED.cache}`,
    ...(ca ? [`${ca}:${MOUNTED.ca}:ro`] : []),
  ];
  return { mounts, lookups, close: () => void ownScope.close() };
}
