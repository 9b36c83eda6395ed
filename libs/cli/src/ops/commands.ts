import { Option, type Command } from 'commander';
import { wholeNumber } from '../workspace/whole-number.js';
import { addHeader, addKey, parseDuration, parseId, parseTime } from './arguments.js';
import type { BackfillOptions } from './backfill.js';
import type { EraseOptions } from './erase.js';
import { EXIT_CODES, withExitCode } from './exit-codes.js';
import type { HistoryOptions } from './history.js';
import type { ActOptions, ListOptions, ShowOptions } from './jobs.js';
import type { CommonOptions } from './ops-client.js';
import type { ProfileOptions } from './profile.js';
import type { ReconsumeOptions } from './reconsume.js';
import type { TuneOptions } from './tune.js';

const ACTIONS = [
  ['retry', 'run a retrying or blocked job now, with all its attempts'],
  ['skip', 'turn a retrying or blocked job into a dead letter, so that its group goes on'],
  ['replay', 'move a dead letter to the tail of its group'],
  ['discard', 'delete a dead letter for good'],
] as const;

const PAUSING = [
  ['pause', 'start no more jobs of a type, on any instance, until it is resumed'],
  ['resume', "let a paused type's jobs run again"],
] as const;

export function registerOps(program: Command): void {
  command(program, 'status', "show every instance's problems, and what each job type waits for")
    .argument('[service]', 'default: all')
    .action((service: string | undefined, options: CommonOptions) =>
      withExitCode(async () => (await import('./status.js')).status(service, options)),
    );

  for (const [action, description] of PAUSING) {
    command(program, action, description)
      .argument('<service>')
      .argument('<type>', "a job type, as `status` lists it, or a topic's name")
      .action((service: string, type: string, options: CommonOptions) =>
        withExitCode(async () =>
          (await import('./pause.js')).pauseOrResume(action, service, type, options),
        ),
      );
  }

  registerJobs(program.command('jobs').description('see and fix the jobs of running services'));

  command(program, 'history', 'show what has happened to a key in every service, oldest first')
    .argument('[key]', "a group's key, or a job's id")
    .option('--correlation <id>', 'select by this in place of a key')
    .option('--limit <n>', 'only the newest so many', wholeNumber(1, 1_000_000), 10_000)
    .action((key: string | undefined, options: HistoryOptions) =>
      withExitCode(async () => (await import('./history.js')).history(key, options)),
    );

  command(program, 'reconsume', 'handle old messages again, while the service runs')
    .argument('<service>')
    .argument('<topic>')
    .requiredOption(
      '--from <time>',
      'such as 2026-03-01T08:00:00Z, or 2h for that long ago',
      parseTime,
    )
    .option(
      '--to <time>',
      'stop before this time (default: at the first unread message)',
      parseTime,
    )
    .option('--key <key>', 'only messages with this key; repeat it for any of several', addKey)
    .option(
      '--header <name=value>',
      'only messages with this header; if repeated, each name must have one of its values',
      addHeader,
    )
    .option('--missing-only', 'keep deduplication: handle only what is missing, as after a restore')
    .option('--dry-run', 'only count the messages')
    .option('-y, --yes', 'do not ask first')
    .action((service: string, topic: string, options: ReconsumeOptions) =>
      withExitCode(async () => (await import('./reconsume.js')).reconsume(service, topic, options)),
    );

  const starting = ['rate', 'restart'];
  command(program, 'backfill', "publish all of an owner's rows, and see each consumer catch up")
    .argument('<service>', "the topic's owner")
    .argument('<topic>')
    .option(
      '--rate <n>',
      "the most rows a second (default: the last run's, or 2000)",
      wholeNumber(1, 1_000_000),
    )
    .option('--restart', 'begin with the first row, and not where it was stopped')
    .addOption(
      new Option('--stop', 'stop it, and keep its place').conflicts([...starting, 'watch']),
    )
    .addOption(new Option('--watch', 'only follow the latest backfill').conflicts(starting))
    .option('-y, --yes', 'do not ask first')
    .action((service: string, topic: string, options: BackfillOptions) =>
      withExitCode(async () => (await import('./backfill.js')).backfill(service, topic, options)),
    );

  command(
    program,
    'erase',
    "delete a group's jobs, timers, dead letters, unsent messages, processes and history",
  )
    .requiredOption('--group <key>', "the group's key, such as a customer's id")
    .option(
      '--also <id>',
      'also this refused message of another group; may be repeated',
      (id: string, ids?: string[]) => [...(ids ?? []), parseId(id)],
    )
    .option('--dry-run', 'only show what would be deleted')
    .option('-y, --yes', 'do not ask first')
    .action((options: EraseOptions) =>
      withExitCode(async () => (await import('./erase.js')).erase(options)),
    );

  command(program, 'tune', 'work out poll interval and batch size from measured store times')
    .argument('[service]', 'default: all')
    .option('--p95 <duration>', 'time per record, in place of the measured one', parseDuration)
    .option('--interval <duration>', 'in place of KAFKA_MAX_POLL_INTERVAL', parseDuration)
    .option('--consumers <n>', 'in place of the number of instances', wholeNumber(1, 10_000))
    .action((service: string | undefined, options: TuneOptions) =>
      withExitCode(async () => (await import('./tune.js')).tune(service, options)),
    );

  command(program, 'profile', 'record a CPU profile of a running instance, for Chrome DevTools')
    .argument('<service>')
    .option('--seconds <n>', 'how long to record', wholeNumber(1, 120), 10)
    .option('--out <file>', 'default: <service>-<time>.cpuprofile')
    .option('--instance <url>', "one instance's own address, in place of the gateway's choice")
    .action((service: string, options: ProfileOptions) =>
      withExitCode(async () => (await import('./profile.js')).profile(service, options)),
    );

  command(program, 'doctor', 'check prerequisites, servers, topics, migrations and apps').action(
    (options: CommonOptions) =>
      withExitCode(async () => (await import('./doctor/doctor.js')).doctor(options)),
  );
}

function registerJobs(jobs: Command): void {
  const states = ['waiting', 'delayed', 'retrying', 'blocked', 'dead'];
  command(jobs, 'list', 'list jobs, the failed ones first')
    .option('--service <name>', 'default: all')
    .addOption(new Option('--state <state>').choices(states))
    .option('--group <key>', "only this group's jobs")
    .option('--type <type>', 'only jobs of this type')
    .option('--limit <n>', 'the most for each service', wholeNumber(1, 10_000), 1000)
    .action((options: ListOptions) =>
      withExitCode(async () => (await import('./jobs.js')).list(options)),
    );

  command(jobs, 'show', "show a job's payload, error and source")
    .argument('<id>', "the job's id", parseId)
    .option('--service <name>', 'default: look in all')
    .action((id: string, options: ShowOptions) =>
      withExitCode(async () => (await import('./jobs.js')).show(id, options)),
    );

  for (const [action, description] of ACTIONS) {
    command(jobs, action, description)
      .argument('<id>', "the job's id", parseId)
      .option('--service <name>', 'default: look in all')
      .option('--same-error', 'also every job of its type and state with the same error')
      .option('-y, --yes', 'do not ask before --same-error')
      .action((id: string, options: ActOptions) =>
        withExitCode(async () => (await import('./jobs.js')).act(action, id, options)),
      );
  }
}

function command(parent: Command, name: string, description: string): Command {
  const url = new Option(
    '--url <url>',
    "a gateway's or one service's address (default: the local stack's gateway)",
  );
  const token = new Option('--token <jwt>', 'a token with the ops scope, if the API needs one');
  return parent
    .command(name)
    .description(description)
    .addOption(url.env('GATEWAY_URL'))
    .addOption(token.env('API_TOKEN'))
    .option('--json', 'print JSON in place of text')
    .addHelpText('after', EXIT_CODES);
}
