import type * as api from '@app/platform/ops/api';
import { CommandError } from '../workspace/command-error.js';
import { NothingFound, Unreachable } from './exit-codes.js';
import { Refused } from './http-api.js';
import { OpsClient, type CommonOptions } from './ops-client.js';
import {
  confirm,
  describeWait,
  oneLine,
  plural,
  printable,
  printJson,
  printTable,
} from './output.js';

export interface ShowOptions extends CommonOptions {
  service?: string;
}
export type ListOptions = ShowOptions & api.JobFilter;
export type ActOptions = ShowOptions & { sameError?: boolean; yes?: boolean };

type Found<Job> = Job & { service: string };

const ACTIONS: Record<api.Action, { states: api.JobState[]; past: string }> = {
  retry: { states: ['retrying', 'blocked'], past: 'Retried' },
  skip: { states: ['retrying', 'blocked'], past: 'Skipped' },
  replay: { states: ['dead'], past: 'Replayed' },
  discard: { states: ['dead'], past: 'Discarded' },
};

/** Lists what it can, and then fails if a service did not answer. */
export async function list(options: ListOptions): Promise<void> {
  const { state, group, type, limit } = options;
  const client = await OpsClient.connect(options);
  const jobs: Found<api.JobSummary>[] = [];
  const unanswered: string[] = [];
  for (const service of client.services(options.service)) {
    try {
      const filter: api.JobFilter = { state, group, type, limit: limit + 1 };
      const found = await client.post<api.JobSummary[]>(`${service}/search`, filter);
      if (found.length > limit)
        console.error(`${service} has more than these ${limit}: see --limit.`);
      jobs.push(...found.slice(0, limit).map((job) => ({ service, ...job })));
    } catch (error) {
      if (!(error instanceof Unreachable) || options.service) throw error;
      unanswered.push(error.message);
    }
  }
  if (options.json) printJson(jobs);
  else if (jobs.length === 0) console.log(`No ${state ? `${state} ` : ''}jobs.`);
  else {
    const anyWaits = jobs.some(({ wait }) => wait);
    const rows = jobs.map((job) => {
      const error = job.error && oneLine(job.error, 80);
      return [
        job.service,
        job.id,
        job.state,
        job.type,
        oneLine(job.group, 80),
        job.attempts,
        ...(anyWaits ? [job.wait ? describeWait(job.wait) : null] : []),
        error,
      ];
    });
    printTable(
      [
        'SERVICE',
        'ID',
        'STATE',
        'TYPE',
        'GROUP',
        'ATTEMPTS',
        ...(anyWaits ? ['WAITS FOR'] : []),
        'ERROR',
      ],
      rows,
    );
  }
  if (unanswered.length > 0) throw new Unreachable(unanswered.join('\n'));
}

export async function show(id: string, options: ShowOptions): Promise<void> {
  const job = await find(await OpsClient.connect(options), id, options.service);
  if (options.json) return printJson(job);
  const { source, payload, encoding, context, wait, progress, ...fields } = job;
  const from = source && `${source.topic}, partition ${source.partition}, offset ${source.offset}`;
  const held = wait && { 'waits for': `${describeWait(wait)}: ${wait.detail}` };
  const place = progress && { cursor: progress.cursor, checkpointed: progress.at };
  printTable([], Object.entries({ ...fields, ...held, ...place, source: from, ...context }));
  console.log(`\npayload${encoding === 'base64' ? ' (base64)' : ''}:`);
  console.log(printable(payload ?? 'none: a tombstone'));
}

export async function act(action: api.Action, id: string, options: ActOptions): Promise<void> {
  const client = await OpsClient.connect(options);
  const { service, state, type, error } = await find(client, id, options.service);
  const { states, past } = ACTIONS[action];
  if (!states.includes(state) || error === null) {
    throw new NothingFound(
      `Job ${id} is ${state}; ${action} is for one that is ${states.join(' or ')}.`,
    );
  }
  let selection: api.Selection = { id };
  if (options.sameError) {
    selection = { error, type, state: state as api.FailedState };
    const subject = `every ${state} ${type} job of ${service} with this error`;
    // Also with --yes: a list cuts errors short, and the job may have failed in another way since.
    console.error(printable(`  ${error}`));
    await confirm(printable(`This will ${action} ${subject}. Go on?`), options.yes);
  }
  const result = await client.post<api.ActionResult>(`${service}/actions/${action}`, selection);
  if (options.json) printJson(result);
  else console.log(`${past} ${plural(result.changed, 'job')} of ${service}.`);
  if (result.refused > 0) {
    const reason = printable(result.reason ?? '');
    throw new CommandError(`${plural(result.refused, 'dead letter')} stayed dead: ${reason}`);
  }
  if (result.changed === 0) throw new NothingFound('The job changed state in the meantime.');
}

async function find(
  client: OpsClient,
  id: string,
  chosen: string | undefined,
): Promise<Found<api.JobDetail>> {
  let unreachable: Unreachable | undefined;
  for (const service of client.services(chosen)) {
    try {
      return { service, ...(await client.get<api.JobDetail>(`${service}/job?id=${id}`)) };
    } catch (error) {
      if (error instanceof Unreachable) unreachable ??= error;
      else if (!(error instanceof Refused && error.status === 404)) throw error;
    }
  }
  throw unreachable ?? new NothingFound(`There is no job ${id}. One that is done leaves no row.`);
}
