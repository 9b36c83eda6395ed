import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import type { ReconsumeProgress, ReconsumeRequest } from '@app/platform/ops/api';
import { CommandError } from '../workspace/command-error.js';
import { NothingFound, Unreachable } from './exit-codes.js';
import { OpsClient, type CommonOptions } from './ops-client.js';
import { confirm, plural, printable, printJson } from './output.js';

export interface ReconsumeOptions extends CommonOptions, Omit<ReconsumeRequest, 'topic'> {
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
  const path = `${service}/reconsume`;
  const { from, to, missingOnly } = options;
  const { action, afterFailure } = missingOnly ? WORDING.missingOnly : WORDING.all;
  const request: ReconsumeRequest = { topic, from, to, missingOnly };
  const plan = await client.post<ReconsumeProgress>(path, { ...request, dryRun: true });
  const since = new Date(from).toISOString();
  const subject = `${plural(plan.total, 'message')} of ${topic} from ${since}`;
  if (options.dryRun) {
    return options.json ? printJson(plan) : console.log(`${service} would ${action(subject)}.`);
  }
  if (plan.total === 0) throw new NothingFound(`${service} has read ${subject}.`);
  // Naming a service, a topic and a time is deliberate enough for a script.
  await confirm(`${service} will ${action(subject)}. Go on?`, options.yes ?? !process.stdin.isTTY);

  const last = await follow(await client.send(path, request));
  if (!last?.done && !last?.error) throw new Unreachable(`The connection broke. ${afterFailure}`);
  if (options.json) printJson(last);
  else console.log(`Read ${plural(last.read, 'message')} and made ${plural(last.jobs, 'job')}.`);
  if (last.error) throw new CommandError(`${printable(last.error)}. ${afterFailure}`);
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
