import type { Overview } from '@app/platform/ops/api';
import type { OpsClient } from '../ops-client.js';
import { plural } from '../output.js';
import { failed, ok, warning, type Finding } from './finding.js';

export async function checkApps(client: OpsClient, services: string[]): Promise<Finding[]> {
  try {
    await client.services();
  } catch (error) {
    return [failed('gateway', (error as Error).message)];
  }
  const findings = services.map((service) =>
    client.get<Overview>(`${service}/overview`).then(
      (overview) => judgeService(`service ${service}`, overview),
      (error: Error) => failed(`service ${service}`, error.message),
    ),
  );
  return [ok('gateway', 'answers'), ...(await Promise.all(findings))];
}

function judgeService(check: string, { problems, instances, owners, types }: Overview): Finding {
  if (problems.length > 0) return failed(check, problems.join('; '));
  const unowned = owners.filter((owner) => owner === null).length;
  if (unowned > 0) return warning(check, `${plural(unowned, 'origin')} without an owner just now`);
  const blocked = types.reduce((sum, type) => sum + type.blocked, 0);
  if (blocked > 0) {
    return warning(
      check,
      `${plural(blocked, 'blocked group')}. See \`jobs list --state blocked\`.`,
    );
  }
  return ok(check, `${plural(instances.length, 'instance')}, every origin owned`);
}
