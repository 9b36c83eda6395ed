import type { Entry, EntryPage, EntryRequest } from '@app/platform/ops/api';
import { joinPages, type TimelineEntry } from '@app/platform/tooling/history';
import { CommandError } from '../workspace/command-error.js';
import { NothingFound, Unreachable } from './exit-codes.js';
import { OpsClient, type CommonOptions } from './ops-client.js';
import { oneLine, plural, printJson, printTable } from './output.js';

const PAGE = 5000;
/** So many ids fit a request. */
const IDS_AT_ONCE = 700;

export interface HistoryOptions extends CommonOptions {
  correlation?: string;
  limit: number;
}

/** Prints what the services that answer know, and then fails if one did not. */
export async function history(key: string | undefined, options: HistoryOptions): Promise<void> {
  const { correlation, limit, json } = options;
  const text = key ?? correlation;
  if (!text || (key !== undefined && correlation !== undefined)) {
    throw new CommandError(
      "Give a key or a job's id, or else a correlation id with --correlation.",
    );
  }
  const client = await OpsClient.connect(options);
  const services = new Services(client);
  const by: EntryRequest['by'] = key === undefined ? ['correlation'] : ['group', 'id'];
  const pages = await services.each((service) => readAll(client, service, { text, by, limit }));
  const { entries: all, older } = joinPages(pages);
  const entries = await withKnownCauses(services, all.slice(-limit));

  if (json) printJson(entries);
  else if (entries.length > 0) printEntries(entries);
  // With --json, the standard output is the result alone.
  const say = json ? console.error : console.log;
  if (older || all.length > limit)
    say(`These are the newest ${entries.length}. Raise --limit for more.`);
  for (const [service, { since, hasMoreStored }] of pages) {
    const reach = since ? `history reaches back to ${toSeconds(since)}` : 'history is off';
    say(`${service}: ${reach}.${hasMoreStored ? ' More jobs wait than are listed.' : ''}`);
  }
  services.throwIfMissed();
  if (entries.length === 0) throw new NothingFound(`No service knows ${JSON.stringify(text)}.`);
}

/** Asks all services at once, and leaves out from then on one that has failed. */
class Services {
  readonly missed = new Map<string, CommandError>();

  constructor(readonly client: OpsClient) {}

  async each<T>(ask: (service: string) => Promise<T>): Promise<[string, T][]> {
    const asking = this.client.services().map(async (service): Promise<[string, T][]> => {
      try {
        return this.missed.has(service) ? [] : [[service, await ask(service)]];
      } catch (error) {
        if (!(error instanceof CommandError)) throw error;
        this.missed.set(service, error);
        return [];
      }
    });
    return (await Promise.all(asking)).flat();
  }

  throwIfMissed(): void {
    const errors = [...this.missed.values()];
    if (errors.length === 0) return;
    const Failure = errors.some((it) => it instanceof Unreachable) ? Unreachable : CommandError;
    const lines = [...this.missed].map(([service, { message }]) => `${service}: ${message}`);
    throw new Failure(['This history lacks the part of:', ...lines].join('\n'));
  }
}

/** A service's newest `limit` entries, as one page. */
async function readAll(
  client: OpsClient,
  service: string,
  request: EntryRequest,
): Promise<EntryPage> {
  const read = (more: Partial<EntryRequest> = {}): Promise<EntryPage> =>
    client.search(`${service}/history`, {
      ...request,
      limit: Math.min(PAGE, request.limit),
      ...more,
    });
  const page = await read();
  while (page.older && page.by && page.entries.length < request.limit) {
    const { entries, older } = await read({ by: [page.by], before: page.older });
    Object.assign(page, { entries: [...entries, ...page.entries], older });
  }
  return page;
}

/** A `ce_id` from outside, or a job that is forgotten or opts out, is no entry's id. */
async function withKnownCauses(
  services: Services,
  entries: TimelineEntry[],
): Promise<TimelineEntry[]> {
  const known = new Set(entries.map(({ id }) => id));
  const causes = new Set(entries.flatMap(({ cause }) => (cause && !known.has(cause) ? cause : [])));
  for (const left = [...causes]; left.length > 0;) {
    const ids = left.splice(0, IDS_AT_ONCE);
    const found = await services.each((it) =>
      services.client.search<Entry[]>(`${it}/history/links`, { ids }),
    );
    for (const { id } of found.flatMap(([, links]) => links)) known.add(id);
  }
  // The service that is missing may have it.
  if (services.missed.size > 0) return entries;
  return entries.map((it) => (it.cause && !known.has(it.cause) ? { ...it, cause: null } : it));
}

function printEntries(entries: TimelineEntry[]): void {
  const hasKeys = new Set(entries.map(({ group }) => group)).size > 1;
  const rows = entries.map((it) => [
    `${it.at.slice(0, 23)}Z`,
    it.service,
    it.type,
    ...(hasKeys ? [oneLine(it.group, 40)] : []),
    it.outcome,
    it.id,
    it.cause,
    noteOf(it),
  ]);
  const head = ['AT', 'SERVICE', 'TYPE', ...(hasKeys ? ['GROUP'] : []), 'OUTCOME', 'ID', 'CAUSE'];
  printTable([...head, 'NOTE'], rows);
  console.log();
}

function noteOf({ actor, attempts, unreadBy, among, error }: TimelineEntry): string {
  const notes = [
    actor && `by ${actor}`,
    attempts > 1 && plural(attempts, 'attempt'),
    unreadBy && `not read yet by ${unreadBy.join(', ')}`,
    among && `from a batch of ${among}`,
    error && oneLine(error, 100),
  ];
  return notes.filter(Boolean).join('; ');
}

function toSeconds(time: string): string {
  return `${time.slice(0, 19)}Z`;
}
