import { inOrder, type TimelineEntry } from '@app/platform/tooling/history';

const MOST_CAUSES = 20;
const MOST_EFFECTS = 30;

/** One job of a chain. */
export interface Link {
  /** Its latest entry. */
  entry: TimelineEntry;
  /** The index of its cause. */
  parent?: number;
}

export interface Chain {
  /** The causes of a job, the job, and its effects, each followed by its own. */
  links: Link[];
  /** All entries of the job itself, oldest first. */
  own: TimelineEntry[];
  /** The index of the job. */
  focus: number;
  isCut: boolean;
}

/** As much of a job's chain as `entries` hold. */
export function chainOf(id: string, entries: TimelineEntry[]): Chain | undefined {
  // A job that is stored again after a replay is that, whatever the times say.
  const ordered = inOrder(entries).sort((a, b) => Number(!!a.isStored) - Number(!!b.isStored));
  const latest = new Map(ordered.map((entry) => [entry.id, entry]));
  const job = latest.get(id);
  if (!job) return undefined;

  // A `ce_id` from outside can be anything, so causes may run in a circle.
  const seen = new Set([id]);
  const line = [job];
  for (let entry = job; line.length <= MOST_CAUSES;) {
    const cause = latest.get(entry.cause ?? '');
    if (!cause || seen.has(cause.id)) break;
    seen.add(cause.id);
    line.unshift(cause);
    // What led to some other key's job in the same batch is no part of this story.
    if (entry.among && entry.group !== cause.group) break;
    entry = cause;
  }

  const links = line.map((entry, n): Link => ({ entry, parent: n > 0 ? n - 1 : undefined }));
  let isCut = line.length > MOST_CAUSES;
  const addEffects = (cause: string, parent: number): void => {
    for (const entry of latest.values()) {
      if (entry.cause !== cause || seen.has(entry.id)) continue;
      if (links.length >= line.length + MOST_EFFECTS) return void (isCut = true);
      seen.add(entry.id);
      addEffects(entry.id, links.push({ entry, parent }) - 1);
    }
  };
  addEffects(id, line.length - 1);
  return { links, own: ordered.filter((it) => it.id === id), focus: line.length - 1, isCut };
}
