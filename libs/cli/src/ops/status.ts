import type { Status, TypeReport } from '@app/platform/ops/api';
import colors from 'picocolors';
import { Unreachable } from './exit-codes.js';
import { OpsClient, type CommonOptions } from './ops-client.js';
import { describeWait, formatTable, plural, printable, printJson } from './output.js';

const COUNTS = ['waiting', 'delayed', 'retrying', 'blocked', 'dead'] as const;
/** A service counts its jobs every 2 to 10 seconds. */
const OLD_AFTER_MS = 15_000;

/** Prints what it can, and then fails if a service did not answer. */
export async function status(chosen: string | undefined, options: CommonOptions): Promise<void> {
  const client = await OpsClient.connect(options);
  const unanswered: string[] = [];
  const answers = client.services(chosen).map(async (service) => {
    try {
      return [{ service, ...(await client.get<Status>(`${service}/status`)) }];
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      const isSilent = /in time|timeout/.test(error.message);
      unanswered.push(error.message + (isSilent ? '. Its event loop may be blocked.' : ''));
      return [];
    }
  });
  const reports = (await Promise.all(answers)).flat();
  if (options.json) printJson(reports.map(({ history: _, ...report }) => report));
  else if (reports.length > 0) console.log(reports.map(describe).join('\n\n'));
  if (unanswered.length > 0) throw new Unreachable(unanswered.join('\n'));
}

function describe(report: Status & { service: string }): string {
  const { service, instances, down, types, waits, countsAgeMs } = report;
  const troubles = troublesOf(report);
  const state = troubles.length > 0 ? colors.yellow('degraded') : colors.green('ok');
  const size = down.postgres === undefined ? `, ${plural(instances.length, 'instance')}` : '';
  const rows = types
    .toSorted((a, b) => a.type.localeCompare(b.type))
    .map((it) => {
      const wait = waits[it.type];
      return [
        it.type,
        it.rate.toFixed(1),
        ...COUNTS.map((field) => figure(it, field)),
        it.waiting > 0 ? `${figure(it, 'oldestSeconds')}s` : null,
        wait ? describeWait(wait) : null,
      ];
    });
  const head = ['type', 'done/s', ...COUNTS, 'oldest', 'waits for'].map((it) => it.toUpperCase());
  return [
    `${colors.bold(service)}: ${state}${size}`,
    ...troubles.map((trouble) => colors.yellow(`! ${printable(trouble)}`)),
    ...(countsAgeMs === null ? ['Its jobs have not been counted yet.'] : []),
    ...(rows.length > 0 ? [formatTable(head, rows)] : []),
  ].join('\n');
}

function troublesOf({ down, problems, pauses, owners, countsAgeMs }: Status): string[] {
  const unowned = owners.filter((owner) => owner === null).length;
  const age = countsAgeMs ?? 0;
  return [
    down.postgres !== undefined && `Postgres is down: ${down.postgres}`,
    down.kafka !== undefined && `Kafka is down: ${down.kafka}`,
    ...problems,
    unowned > 0 && `${plural(unowned, 'origin')} without an owner, whose jobs wait for a lease`,
    ...pauses.map(
      ({ type, since, caller }) => `${type} has been paused since ${since}, by ${caller}`,
    ),
    age > OLD_AFTER_MS && `The counts are ${Math.round(age / 1000)} s old`,
  ].filter((trouble) => trouble !== false);
}

function figure(type: TypeReport, field: (typeof COUNTS)[number] | 'oldestSeconds'): string {
  return `${type.estimated?.includes(field) ? '~' : ''}${Math.round(type[field])}`;
}
