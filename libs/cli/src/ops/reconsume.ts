import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import type { ReconsumeProgress, ReconsumeRequest } from '@app/platform/ops/api';
import { CommandError } from '../workspace/command-error.js';
import { NothingFound, Unreachable } from './exit-codes.js';
import { OpsClient, type CommonOptions } from './ops-client.js';
import { confirm, plural, printable, printJson } from './output.js';

export interface ReconsumeOptions
  extends CommonOptions, Omit<ReconsumeRequest, 'topic' | 'keys' | 'headers'> {
  key?: ReconsumeRequest['keys'];
  header?: ReconsumeRequest['headers'];
  yes?: boolean;
}

const WORDING = {
  all: {
    action: (messages: string): string => `handle ${messages} again`,
    afterFailure: 'The jobs made so far will run. Another reconsume makes them again.',
  },
  missingOnly: {
    action: (messages: string): string => `read ${messages}, and handle those that it is missing`,
    afterFailure: 'The jobs made so far will run. Run the command again for the rest.',
  },
};

export async function reconsume(
  service: string,
  topic: string,
  options: ReconsumeOptions,
): Promise<void> {
  const client = await OpsClient.connect(options);
  client.services(service);
  const { from, to, missingOnly, key: keys, header: headers } = options;
  const { action, afterFailure } = missingOnly ? WORDING.missingOnly : WORDING.all;
  const request: ReconsumeRequest = { topic, from, to, missingOnly, keys, headers };
  const plan = await count(client, service, request);
  const range = `of ${topic} from ${new Date(from).toISOString()}`;
  const subject =
    plan.matched === undefined
      ? `${plural(plan.total, 'message')} ${range}`
      : `${plan.matched.toLocaleString('en')} of the ${plural(plan.read, 'message')} ${range}`;
  if (plan.unreadable) {
    console.error(`Batches that cannot be read, and so are left out: ${plan.unreadable}.`);
  }
  if (options.dryRun) {
    return options.json ? printJson(plan) : console.log(`${service} would ${action(subject)}.`);
  }
  if (plan.matched === 0) throw new NothingFound(`The filter matches ${subject}.`);
  if (plan.total === 0) throw new NothingFound(`${service} has read ${subject}.`);
  // Naming a service, a topic and a time is deliberate enough for a script.
  await confirm(`${service} will ${action(subject)}. Go on?`, options.yes ?? !process.stdin.isTTY);

  const last = await follow(await client.send(`${service}/reconsume`, request));
  if (!last?.done && !last?.error) throw new Unreachable(`The connection broke. ${afterFailure}`);
  if (options.json) printJson(last);
  else console.log(describeResult(last));
  if (last.error) throw new CommandError(`${printable(last.error)}. ${afterFailure}`);
}

async function count(
  client: OpsClient,
  service: string,
  request: ReconsumeRequest,
): Promise<ReconsumeProgress> {
  const plan = await follow(
    await client.send(`${service}/reconsume`, { ...request, dryRun: true }),
  );
  if (plan?.error) throw new CommandError(`${printable(plan.error)}. No job was made.`);
  if (!plan?.done) throw new Unreachable('The connection broke. No job was made.');
  return plan;
}

function describeResult({ read, matched, jobs }: ReconsumeProgress): string {
  const filtered =
    matched === undefined ? '' : `, of which ${matched.toLocaleString('en')} matched,`;
  return `Read ${plural(read, 'message')}${filtered} and made ${plural(jobs, 'job')}.`;
}

/** Reports progress as it comes, and returns the last of it. */
async function follow({ body }: Response): Promise<ReconsumeProgress | undefined> {
  let last: ReconsumeProgress | undefined;
  try {
    for await (const line of createInterface({ input: Readable.from(body ?? []) })) {
      const progress = JSON.parse(line) as ReconsumeProgress;
      if (progress.read > (last?.read ?? 0) && !progress.done) {
        console.error(`${progress.read} of ${progress.total} read`);
      }
      last = progress;
    }
  } catch {
    // The caller sees that the last line is not a final one.
  }
  return last;
}
