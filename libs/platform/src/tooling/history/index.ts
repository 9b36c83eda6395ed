// Joins the services' pages of history, for the console and the command. It runs in a browser too.
import type { Entry, EntryPage } from '../../ops/api/index.js';

/** An entry among those of all services. */
export interface TimelineEntry extends Entry {
  service: string;
  /** The consumers that have not read this published message yet. */
  unreadBy?: string[];
}

export interface Timeline {
  /** Oldest first. */
  entries: TimelineEntry[];
  /** The `before` that gives the next page of every service, if there may be one. */
  older: string | null;
}

export function isPublished({ type }: Pick<Entry, 'type'>): boolean {
  return type.startsWith('publish:');
}

/** Pages end at different times. What lies before the latest end waits for the next page. */
export function joinPages(pages: [service: string, page: EntryPage][]): Timeline {
  const ends = pages.flatMap(([, { older }]) => older ?? []);
  const older = ends.sort().at(-1) ?? null;
  const all = pages.flatMap(([service, { entries }]) => entries.map((it) => ({ service, ...it })));
  const reached = new Set(all.map(({ service, cause }) => `${service} ${cause}`));
  const marked = (entry: TimelineEntry): TimelineEntry => {
    const { id, message } = entry;
    if (!message || !isPublished(entry)) return entry;
    const unreadBy = pages
      .filter(([service, { reads }]) => {
        if (!Object.hasOwn(reads, message.topic) || reached.has(`${service} ${id}`)) return false;
        return (reads[message.topic]?.[message.partition] ?? 0) <= message.offset;
      })
      .map(([service]) => service);
    return unreadBy.length > 0 ? { ...entry, unreadBy } : entry;
  };
  const entries = all.filter(({ at, isStored }) => isStored || !older || at >= older).map(marked);
  return { entries: inOrder(entries), older };
}

/**
 * Oldest first. A message gets its entry only after Kafka has taken it, by when a quick consumer may
 * have handled it. So it counts as sent no later than it, or a later one of its key, arrived.
 */
export function inOrder(entries: TimelineEntry[]): TimelineEntry[] {
  const arrivals = new Map<string | null, string>();
  for (const { cause, arrived, at } of entries) {
    arrivals.set(cause, earliest(arrived ?? at, arrivals.get(cause)));
  }
  const nextOfKey = new Map<string, string>();
  const newestFirst = entries.toSorted(byTime).reverse();
  const corrected = newestFirst.map((entry) => {
    if (!isPublished(entry) || entry.outcome !== 'done') return entry;
    const line = `${entry.service} ${entry.type} ${entry.group}`;
    const at = earliest(earliest(entry.at, arrivals.get(entry.id)), nextOfKey.get(line));
    nextOfKey.set(line, at);
    return { ...entry, at };
  });
  return corrected
    .reverse()
    .sort((a, b) => byTime(a, b) || Number(isPublished(b)) - Number(isPublished(a)));
}

function earliest(time: string, other = time): string {
  return other < time ? other : time;
}

function byTime(a: Entry, b: Entry): number {
  return Number(a.at > b.at) - Number(a.at < b.at);
}
