import { chooseServers, type Servers } from '../../libs/cli/src/stack/servers.js';
import { readStackSettings } from '../../libs/cli/src/stack/settings.js';
import { providePrograms } from './programs.js';
import { discardServers, isolatedVariables } from '../../libs/cli/src/testing/servers.js';

export async function setup({ vitest, name }) {
  // A whole run learns now what it lacks, and not minutes later. Single files ask when they need to.
  if (!vitest.filenamePattern?.length)
    await providePrograms(name === 'system' ? undefined : ['kcat', 'pgbouncer']);
  return startServers();
}

/** Gives the tests KAFKA_BROKERS and POSTGRES_URL, starting a server for each that is not set. */
export async function startServers() {
  const settings = readStackSettings({ ...process.env, ...(await isolatedVariables()) });
  let servers: Servers = {};
  const teardown = () => discardServers(servers, settings.dataDirectory);
  try {
    servers = await chooseServers(settings);
    await Promise.all([servers.kafka?.start(), servers.postgres?.start()]);
  } catch (error) {
    await teardown();
    throw error;
  }
  process.env.KAFKA_BROKERS = settings.kafkaBrokers;
  process.env.POSTGRES_URL = settings.postgresUrl;
  return teardown;
}
