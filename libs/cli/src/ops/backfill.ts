import { setTimeout } from 'node:timers/promises';
import type * as api from '@app/platform/ops/api';
import { CommandError } from '../workspace/command-error.js';
import { followConsumers, Patience, POLL_MS } from './catch-up.js';
import { NothingFound, Unreachable } from './exit-codes.js';
import { OpsClient, type CommonOptions } from './ops-client.js';
import { confirm, plural, printJson } from './output.js';
import { progressBar, StatusLines } from './status-lines.js';

export interface BackfillOptions extends CommonOptions, api.BackfillOptions {
  stop?: boolean;
  watch?: boolean;
  yes?: boolean;
}

/** The speed is that of the last so many readings. */
const READINGS = 20;

export async function backfill(
  service: string,
  topic: string,
  options: BackfillOptions,
): Promise<void> {
  const client = await OpsClient.connect(options);
  client.services(service);
  const command = `waybill backfill ${service} ${topic}`;
  const say = (text: string): void => (options.json ? console.error(text) : console.log(text));
  const read = (): Promise<api.BackfillReport> => client.search(`${service}/backfill`, { topic });
  const before = await read();
  const stopped = ({ done }: api.BackfillReport): string =>
    `The backfill is stopped after ${plural(done, 'row')}. \`${command}\` goes on from there.`;

  if (options.stop) {
    if (['never run', 'finished'].includes(before.state)) {
      throw new NothingFound(`No backfill of ${topic} is running.`);
    }
    const report = await client.post<api.BackfillReport>(`${service}/backfill/stop`, { topic });
    return options.json ? printJson(report) : say(stopped(report));
  }
  if (!options.watch) {
    // Naming a service and a topic is deliberate enough for a script.
    const question = questionOf(service, topic, before, options);
    if (question) await confirm(question, options.yes ?? !process.stdin.isTTY);
    const { rate, restart } = options;
    await client.post(`${service}/backfill/start`, { topic, rate, restart });
    say(`The backfill goes on if you leave. \`${command}\` takes --watch and --stop.`);
  } else if (before.state === 'never run') {
    throw new NothingFound(`${service} has run no backfill of ${topic}.`);
  }

  const report = await followOwner(service, read);
  if (report.state !== 'finished') throw new CommandError(stopped(report));
  // Not "published": the owner may leave rows out.
  say(
    `${service} has gone through ${plural(report.done, 'row')} of ${report.entity} for ${topic}.`,
  );
  const consumers = await followConsumers(client, { topic, since: report.startedAt ?? '' }, say);
  if (options.json) printJson({ ...report, consumers });
  const behind = consumers.filter(({ caughtUp }) => !caughtUp);
  if (behind.length === 0) return;
  const Failure = behind.every(({ isUnreachable }) => isUnreachable) ? Unreachable : CommandError;
  const names = behind.map((it) => it.service).join(', ');
  throw new Failure(`Not known to have caught up: ${names}. \`${command} --watch\` looks again.`);
}

/** To go on with a backfill needs no second consent. */
function questionOf(
  service: string,
  topic: string,
  { state, entity, finishedAt, rate: known }: api.BackfillReport,
  { restart, rate }: BackfillOptions,
): string | undefined {
  if (!restart && state !== 'never run' && state !== 'finished') return undefined;
  const last = finishedAt
    ? `The last backfill finished at ${new Date(finishedAt).toISOString()}.\n`
    : '';
  const pace =
    rate === undefined && state !== 'never run'
      ? ''
      : `, at up to ${plural(rate ?? known, 'row')} a second`;
  return `${last}${service} will publish every ${entity} to ${topic}${pace}. All of its consumers will handle them. Go on?`;
}

/** Resolves once Kafka has every message, or the backfill is stopped. */
async function followOwner(
  service: string,
  read: () => Promise<api.BackfillReport>,
): Promise<api.BackfillReport> {
  const status = new StatusLines();
  const patience = new Patience();
  const readings: { done: number; at: number }[] = [];
  try {
    for (; ; await setTimeout(POLL_MS)) {
      const report = await patience.ask(read);
      if (report instanceof Error) {
        if (patience.isOver) throw report;
        status.show([`${service}: ${report.message}`]);
        continue;
      }
      const { state, done, unsent } = report;
      if (state === 'stopped' || (state === 'finished' && unsent.jobs === 0)) return report;
      if (readings.push({ done, at: performance.now() }) > READINGS) readings.shift();
      const [first = { done, at: 0 }] = readings;
      status.show(
        linesOf(report, ((done - first.done) * 1000) / (performance.now() - first.at || 1)),
      );
    }
  } finally {
    status.clear();
  }
}

function linesOf(
  { state, done, total, error, unsent }: api.BackfillReport,
  perSecond: number,
): string[] {
  const lines = [];
  if (total === null) {
    lines.push('Counting the rows');
  } else {
    const all = Math.max(done, total);
    const pace =
      perSecond > 0 && done < all
        ? `, ${Math.round(perSecond).toLocaleString('en')}/s, ${timeOf((all - done) / perSecond)} left`
        : '';
    lines.push(
      `${progressBar(done, all)} ${done.toLocaleString('en')} of ${plural(all, 'row')}${pace}`,
    );
  }
  if (state === 'paused') lines.push('Its job type is paused, and waits for `waybill resume`.');
  if (error) lines.push(`It fails, and will try again: ${error}`);
  if (unsent.error || state === 'finished' || (perSecond <= 0 && unsent.jobs > 0)) {
    lines.push(
      `The outbox holds ${plural(unsent.jobs, 'message')}${unsent.error ? `: ${unsent.error}` : ''}`,
    );
  }
  return lines;
}

function timeOf(seconds: number): string {
  return seconds < 120 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`;
}
