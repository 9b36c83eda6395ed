import { startServers } from '../support/global-setup.js';
import { DEPLOYMENT_PROGRAMS, providePrograms } from '../support/programs.js';

export async function setup() {
  await providePrograms(DEPLOYMENT_PROGRAMS);
  return startServers();
}
