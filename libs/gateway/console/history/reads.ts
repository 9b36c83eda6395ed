// What a search reads from the services.
import type * as api from '@app/platform/ops/api';
import type { TimelineEntry } from '@app/platform/tooling/history';
import { call } from '../data/api.js';
import type { Service } from '../model/service.js';
import type { Address } from './address.js';
import { chainOf, type Chain } from './chain.js';

const PAGE = 200;
/** Twice this many ids fit a request. */
const IDS_AT_ONCE = 350;
const MOST_KEYS = 30;
const MOST_ROUNDS = 25;
/** Short, since the answers of all services are waited for. */
const TIMEOUT_MS = 5000;

export function readPage(
  service: string,
  { group, before, only }: Address,
): Promise<api.EntryPage> {
  const by: api.SearchField[] = ['group', 'correlation', 'id'];
  const body: api.EntryRequest = { text: group, by, before, failuresOnly: !!only, limit: PAGE };
  return call(`${service}/history`, { body });
}

export function readValue({ service, id }: TimelineEntry): Promise<api.MessageValue> {
  return call(`${service}/history/value`, { body: { id } });
}

/** Asks all services at once, and leaves out from then on one that has not answered. */
class Round {
  readonly missed: Set<string>;

  constructor(private readonly services: Service[]) {
    this.missed = new Set(services.filter(({ cutOff }) => cutOff).map(({ name }) => name));
  }

  async ask<T>(path: string, body: object): Promise<(T & { service: string })[]> {
    const asking = this.services.map(async ({ name: service }) => {
      if (this.missed.has(service)) return [];
      const rows = await call<T[]>(`${service}/${path}`, { body, timeoutMs: TIMEOUT_MS }).catch(
        () => void this.missed.add(service),
      );
      return (rows ?? []).map((row) => ({ service, ...row }));
    });
    return (await Promise.all(asking)).flat();
  }

  links(request: api.LinkRequest): Promise<TimelineEntry[]> {
    return this.ask<api.Entry>('history/links', request);
  }
}

export interface ChainReading {
  chain: Chain | undefined;
  missed: string[];
}

/** Follows a job's causes and effects a step at a time. What is `known` already saves steps. */
export async function readChain(
  services: Service[],
  id: string,
  known: TimelineEntry[],
): Promise<ChainReading> {
  const round = new Round(services);
  let chain = chainOf(id, known);
  for (let step = 0, asked = ''; step < MOST_ROUNDS; step++) {
    const entries = chain?.links.map(({ entry }) => entry) ?? [];
    const ids = [id, ...entries.flatMap((it) => (it.cause ? [it.id, it.cause] : it.id))];
    const causes = entries.slice(chain?.focus).map((it) => it.id);
    const request = { ids: [...new Set(ids)].sort(), causes, near: chain?.own[0]?.group };
    if (asked === JSON.stringify(request.ids)) break;
    asked = JSON.stringify(request.ids);
    const found = await round.links(request);
    chain = chainOf(id, [...found, ...known.filter(({ service }) => round.missed.has(service))]);
  }
  return { chain, missed: [...round.missed] };
}

export interface KeyReport {
  group: string;
  relation: 'own' | 'cause' | 'effect';
  failures: (api.FailureCount & { service: string })[];
}

export interface KeysReading {
  keys: KeyReport[];
  /** How many more there are. */
  leftOut: number;
  missed: string[];
}

/** The keys of `entries`, those one step away from them, and what has failed for each. */
export async function readKeys(
  services: Service[],
  entries: TimelineEntry[],
  span: api.FailureCountRequest['span'],
): Promise<KeysReading> {
  const round = new Round(services);
  const relations = new Map<string, KeyReport['relation']>(entries.map((it) => [it.group, 'own']));
  const own = new Set(entries.map(({ id }) => id));
  // A job that only stands for its batch may be of any key.
  const elsewhere = entries.flatMap(({ cause, among }) =>
    !cause || among || own.has(cause) ? [] : cause,
  );
  const ids = new Set([...new Set(elsewhere)].slice(-IDS_AT_ONCE));
  const causes = [...own].slice(-IDS_AT_ONCE);
  const links = await round.links({ ids: [...ids], causes, except: entries.at(-1)?.group });
  for (const { id, group, among } of links) {
    if (relations.get(group) === 'own') continue;
    if (ids.has(id)) relations.set(group, 'cause');
    else if (!among && !relations.has(group)) relations.set(group, 'effect');
  }
  const listed = [...relations].slice(0, MOST_KEYS);
  const groups = listed.map(([group]) => group);
  const failures = await round.ask<api.FailureCount>('history/failures', { groups, span });
  const keys = listed.map(([group, relation]) => ({
    group,
    relation,
    failures: failures.filter((it) => it.group === group),
  }));
  return { keys, leftOut: relations.size - listed.length, missed: [...round.missed] };
}
