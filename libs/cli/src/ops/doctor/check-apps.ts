import type { Overview, Status } from '@app/platform/ops/api';
import type { OpsClient } from '../ops-client.js';
import { plural } from '../output.js';
import { failed, ok, warning, type Finding } from './finding.js';

export async function checkApps(client: OpsClient, services: string[]): Promise<Finding[]> {
  const findings = services.map((service) =>
    client.get<Overview>(`${service}/overview`).then(
      (overview) => judgeService(`service ${service}`, overview),
      (error: Error) => failed(`service ${service}`, error.message),
    ),
  );
  return [ok('gateway', 'answers'), ...(await Promise.all(findings))];
}

/** The servers as the service itself finds them, since only it knows its settings. */
export async function checkFromWithin(client: OpsClient, service: string): Promise<Finding[]> {
  const check = `service ${service}`;
  try {
    const status = await client.get<Status>(`${service}/status`);
    const server = (name: string, problem: string | undefined): Finding =>
      problem === undefined ? ok(name, `answers ${service}`) : failed(name, problem);
    return [
      server('Kafka', status.down.kafka),
      server('Postgres', status.down.postgres),
      // Without Postgres, nothing is known of its origins and its jobs.
      ...(status.down.postgres === undefined ? [judgeService(check, status)] : []),
    ];
  } catch (error) {
    return [failed(check, (error as Error).message)];
  }
}

function judgeService(check: string, overview: Overview): Finding {
  const { problems, pauses, instances, owners, types } = overview;
  if (problems.length > 0) return failed(check, problems.join('; '));
  const unowned = owners.filter((owner) => owner === null).length;
  if (unowned > 0) return warning(check, `${plural(unowned, 'origin')} without an owner just now`);
  if (pauses.length > 0) {
    return warning(
      check,
      pauses.map(({ type, since }) => `${type} is paused since ${since}`).join('; '),
    );
  }
  const blocked = types.reduce((sum, type) => sum + type.blocked, 0);
  if (blocked > 0) {
    return warning(
      check,
      `${plural(blocked, 'blocked group')}. See \`jobs list --state blocked\`.`,
    );
  }
  return ok(check, `${plural(instances.length, 'instance')}, every origin owned`);
}
