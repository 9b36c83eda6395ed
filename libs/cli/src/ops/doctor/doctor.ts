import { readStackSettings } from '../../stack/settings.js';
import { CommandError } from '../../workspace/command-error.js';
import { readServices } from '../../workspace/services.js';
import { OpsClient, type CommonOptions } from '../ops-client.js';
import { plural, printJson, printTable } from '../output.js';
import { checkApps } from './check-apps.js';
import { checkDatabases } from './check-databases.js';
import { checkKafka } from './check-kafka.js';
import { checkPrerequisites } from './check-prerequisites.js';

/** Only reads. One check's failure never hides another's result. */
export async function doctor(options: CommonOptions): Promise<void> {
  const settings = readStackSettings(process.env);
  const services = readServices().map(({ name }) => name);
  const client = OpsClient.forGateway(options);
  const findings = (
    await Promise.all([
      checkPrerequisites(settings),
      checkKafka(settings),
      checkDatabases(settings, services),
      checkApps(client, services),
    ])
  ).flat();

  if (options.json) printJson(findings);
  else {
    const rows = findings.map(({ status, check, detail }) => [status, check, detail]);
    printTable(['STATUS', 'CHECK', 'DETAIL'], rows);
  }
  const failures = findings.filter(({ status }) => status === 'failed').length;
  if (failures > 0) throw new CommandError(`\n${plural(failures, 'check')} failed.`);
}
