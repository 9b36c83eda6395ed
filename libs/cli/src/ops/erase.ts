import type { Erasure, ErasureCounts, ErasureRequest } from '@app/platform/ops/api';
import { CommandError } from '../workspace/command-error.js';
import { NothingFound, Unreachable } from './exit-codes.js';
import { OpsClient, type CommonOptions } from './ops-client.js';
import { confirm, formatTable, oneLine, plural, printJson } from './output.js';

export interface EraseOptions extends CommonOptions, ErasureRequest {
  yes?: boolean;
}

interface Answers {
  services: (Erasure & { service: string })[];
  /** The services that gave no answer, each with the reason. */
  missed: { service: string; error: CommandError }[];
}

const HEADINGS: Record<keyof ErasureCounts, string> = {
  jobs: 'JOBS',
  timers: 'TIMERS',
  deadLetters: 'DEAD LETTERS',
  unsentMessages: 'UNSENT MESSAGES',
  processes: 'PROCESSES',
  history: 'HISTORY',
};
const KINDS = Object.keys(HEADINGS) as (keyof ErasureCounts)[];

const OUT_OF_REACH = [
  "Messages in Kafka. They stay until the topic's retention or a tombstone removes them, and those that are unread or are reconsumed become jobs again.",
  "The application's own tables, and whatever its handlers have sent elsewhere.",
  'Jobs, messages and history of other groups whose payloads or errors hold the same data.',
  'The stored answers of idempotent requests, until IDEMPOTENCY_RETENTION has passed.',
  "Logs, traces, backups, and Postgres's files until vacuum has reused the space.",
];

/** Shows what it would delete, and asks. It erases where it can, and then fails if that is not everywhere. */
export async function erase(options: EraseOptions): Promise<void> {
  const { group, also, dryRun, json } = options;
  if (group === '') throw new CommandError("Give the group's key with --group.");
  const client = await OpsClient.connect(options);
  const names = client.services();
  const name = JSON.stringify(group);
  // With --json, the standard output is the result alone.
  const say = json ? console.error : console.log;

  let answers = await askAll(client, names, { group, also, dryRun: true });
  const found = rowsIn(answers);
  say(describe(`Stored for group ${name}:`, answers));
  say(`\nErasing cannot reach:\n${OUT_OF_REACH.map((it) => `- ${it}`).join('\n')}`);
  if (found > 0 && !dryRun) {
    await confirm(`\nDelete ${plural(found, 'row')} for good?`, options.yes);
    answers = await askAll(client, names, { group, also });
    say(describe('\nDeleted:', answers));
  }
  if (json) {
    const missed = answers.missed.map(({ service, error }) => ({ service, error: error.message }));
    printJson({ ...answers, missed, outOfReach: OUT_OF_REACH });
  }
  throwIfIncomplete(answers);
  if (found === 0 && !dryRun) throw new NothingFound(`No service stores anything for ${name}.`);
}

async function askAll(
  client: OpsClient,
  names: string[],
  request: ErasureRequest,
): Promise<Answers> {
  const answers: Answers = { services: [], missed: [] };
  for (const service of names) {
    try {
      answers.services.push({
        service,
        ...(await client.post<Erasure>(`${service}/erase`, request)),
      });
    } catch (error) {
      if (!(error instanceof CommandError)) throw error;
      answers.missed.push({ service, error });
    }
  }
  return answers;
}

function rowsIn({ services }: Answers): number {
  return services.flatMap((it) => KINDS.map((kind) => it[kind])).reduce((a, b) => a + b, 0);
}

function describe(title: string, { services, missed }: Answers): string {
  const counts = [
    ...services.map((it) => [it.service, ...KINDS.map((kind) => it[kind])]),
    ...missed.map(({ service }) => [service, ...KINDS.map(() => '?')]),
  ];
  const lines = [title, formatTable(['SERVICE', ...Object.values(HEADINGS)], counts)];
  const total = services.reduce((sum, { candidates }) => sum + candidates.total, 0);
  if (total > 0) {
    const letters = services.flatMap(({ service, candidates }) =>
      candidates.listed.map(({ id, type, group }) => [service, id, type, oneLine(group, 80)]),
    );
    lines.push(
      `\nKept: ${plural(total, 'refused message')} of other groups that may hold its data. ` +
        'See one with `jobs show <id>`, and delete it too with --also <id>.',
      formatTable(['SERVICE', 'ID', 'TYPE', 'GROUP'], letters),
    );
  }
  return lines.join('\n');
}

function throwIfIncomplete({ services, missed }: Answers): void {
  const problems = [
    ...missed.map(({ service, error }) => `${service}: ${error.message}`),
    ...services
      .filter(({ stillArriving }) => stillArriving)
      .map(({ service }) => `${service}: New work for the group keeps coming. Stop its source.`),
  ];
  if (problems.length === 0) return;
  const Failure = missed.some(({ error }) => error instanceof Unreachable)
    ? Unreachable
    : CommandError;
  throw new Failure(
    [
      'These services may still hold data of the group, so run the command again:',
      ...problems,
    ].join('\n'),
  );
}
