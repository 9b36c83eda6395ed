import { join } from 'node:path';
import { PostgresServer } from '../stack/postgres-server.js';
import { POSTGRES_PORT } from '../workspace/ports.js';
import { discardServers, isolatedVariables } from './servers.js';

/** Gives the tests POSTGRES_URL, starting a server if it is not set. The test kit needs no broker. */
export async function setup(): Promise<(() => Promise<void>) | undefined> {
  if (process.env.POSTGRES_URL) return undefined;
  const { WAYBILL_DATA_DIR, WAYBILL_PORT_OFFSET } = await isolatedVariables();
  const postgres = new PostgresServer({
    directory: join(WAYBILL_DATA_DIR, 'postgres'),
    port: POSTGRES_PORT + Number(WAYBILL_PORT_OFFSET),
  });
  const teardown = (): Promise<void> => discardServers({ postgres }, WAYBILL_DATA_DIR);
  try {
    await postgres.start();
  } catch (error) {
    await teardown();
    throw error;
  }
  process.env.POSTGRES_URL = postgres.address;
  return teardown;
}
