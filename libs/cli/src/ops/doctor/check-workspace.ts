import { readStackSettings } from '../../stack/settings.js';
import { readServices } from '../../workspace/services.js';
import type { OpsClient } from '../ops-client.js';
import { checkApps } from './check-apps.js';
import { checkDatabases } from './check-databases.js';
import { checkKafka } from './check-kafka.js';
import { checkPrerequisites } from './check-prerequisites.js';
import { failed, type Finding } from './finding.js';

/** One check's failure never hides another's result. */
export async function checkWorkspace(gateway: OpsClient | Error): Promise<Finding[]> {
  const settings = readStackSettings(process.env);
  const services = readServices();
  const findings = await Promise.all([
    checkPrerequisites(settings),
    checkKafka(settings),
    checkDatabases(settings, services),
    gateway instanceof Error
      ? Promise.resolve(failed('gateway', gateway.message))
      : checkApps(
          gateway,
          services.map(({ name }) => name),
        ),
  ]);
  return findings.flat();
}
