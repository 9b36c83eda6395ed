import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stackListeners, type Instance } from '../stack/layout.js';
import { isListening } from '../stack/ports.js';
import type { Servers } from '../stack/servers.js';
import { readStackSettings } from '../stack/settings.js';

type IsolatedVariables = Record<'WAYBILL_DATA_DIR' | 'WAYBILL_PORT_OFFSET', string>;

/**
 * Settings for a stack that touches nothing of a developer's own: a temporary data folder, and an
 * offset at which all its ports are free. They lie above the ports that fetch() refuses and below
 * those of outgoing connections.
 */
export async function isolatedVariables(instances: Instance[] = []): Promise<IsolatedVariables> {
  const ports = stackListeners(readStackSettings({}), instances).map(({ port }) => port);
  for (;;) {
    const offset = 7_000 + Math.floor(Math.random() * 6_000);
    const taken = await Promise.all(ports.map((port) => isListening(port + offset)));
    if (taken.includes(true)) continue;
    const directory = await mkdtemp(join(tmpdir(), 'waybill-test-'));
    return { WAYBILL_DATA_DIR: directory, WAYBILL_PORT_OFFSET: String(offset) };
  }
}

export async function discardServers(
  { kafka, postgres }: Servers,
  dataDirectory: string,
): Promise<void> {
  await Promise.all([kafka, postgres].map(async (server) => server?.remove?.() ?? server?.kill()));
  await rm(dataDirectory, { recursive: true, force: true, maxRetries: 5 });
}
