import { CommandError } from '../../workspace/command-error.js';
import { findWorkspace } from '../../workspace/find-workspace.js';
import { OpsClient, type CommonOptions } from '../ops-client.js';
import { plural, printJson, printTable } from '../output.js';
import { checkApps, checkFromWithin } from './check-apps.js';
import type { Finding } from './finding.js';

/** Only reads. */
export async function doctor(options: CommonOptions): Promise<void> {
  const findings = await examine(options);
  if (options.json) printJson(findings);
  else {
    const rows = findings.map(({ status, check, detail }) => [status, check, detail]);
    printTable(['STATUS', 'CHECK', 'DETAIL'], rows);
  }
  const failures = findings.filter(({ status }) => status === 'failed').length;
  if (failures > 0) throw new CommandError(`\n${plural(failures, 'check')} failed.`);
}

async function examine(options: CommonOptions): Promise<Finding[]> {
  const client = await OpsClient.connect(options).catch((error: Error) => error);
  const isDirect = client instanceof OpsClient && client.isDirect;
  if (!isDirect && findWorkspace(process.cwd())) {
    return (await import('./check-workspace.js')).checkWorkspace(client);
  }
  if (client instanceof Error) throw client;
  const services = client.services();
  return isDirect ? checkFromWithin(client, services.join()) : checkApps(client, services);
}
