import { Injectable } from '@nestjs/common';
import type { Connection } from '../../database/internals/connection.js';
import { Notifications } from '../../database/notifications.js';
import { Batcher } from '../../util/batcher.js';
import type { Hint } from '../job.js';

const CHANNEL = 'waybill_jobs';
const MAX_UNSENT = 50_000;
/** Stands for the hints past that number. A routine sweep of a large table may be a minute away. */
const TOO_MANY = 'null';
/** Hints that come further apart than this have no others to share a statement with. */
const QUIET_MS = 10;

/** `changed` marks a group that an operator has altered. */
type Entry = [
  origin: number,
  queue: string,
  group: string,
  type: string,
  tenant?: string | null,
  changed?: true,
];

export interface HintReceiver {
  owns(origin: number): boolean;
  /** Tells whether the group is this instance's. With `changed`, what was read of it is stale. */
  hint(hint: Hint, changed: boolean): boolean;
  /** Hints may have been lost. */
  sweep(): void;
}

/** Tells the owner of a group that it has work: directly, or else by NOTIFY after the commit. */
@Injectable()
export class Hints {
  receiver: HintReceiver | undefined;

  private busyUntil = 0;
  private readonly unsent = new Set<string>();
  private readonly sender = new Batcher<undefined, void>(() => this.send());

  constructor(private readonly notifications: Notifications) {
    notifications.listen(CHANNEL, {
      onMessage: (payload) => this.receive(payload),
      onConnect: () => this.receiver?.sweep(),
    });
  }

  announce(hints: Hint[], { changed = false, onlyHere = false } = {}): void {
    const wasEmpty = this.unsent.size === 0;
    for (const hint of hints) {
      if (this.receiver?.hint(hint, changed) || onlyHere) continue;
      this.unsent.add(this.unsent.size < MAX_UNSENT ? entryOf(hint, changed) : TOO_MANY);
    }
    // A hint that cannot be sent costs time and no work: the owner's sweep finds the group.
    if (wasEmpty && this.unsent.size > 0) this.sender.add(undefined).catch(() => undefined);
  }

  /**
   * In a quiet spell, tells other instances in the same request as the COMMIT, and says so. The
   * NOTIFY follows the commit: inside it, it would hold a lock of the whole server through the flush.
   */
  announceWithCommit(connection: Connection, hints: Hint[]): boolean {
    const elsewhere = hints.filter(({ origin }) => !this.receiver?.owns(origin));
    if (elsewhere.length === 0) return false;
    const isQuiet = performance.now() >= this.busyUntil;
    this.busyUntil = performance.now() + QUIET_MS;
    if (!isQuiet || elsewhere.length > MAX_UNSENT) return false;
    const entries = new Set(elsewhere.map((hint) => entryOf(hint, false)));
    this.notifications.broadcastPastCommit(connection, CHANNEL, [...entries]);
    return true;
  }

  private send(): Promise<void> {
    const entries = [...this.unsent];
    this.unsent.clear();
    return this.notifications.broadcast(CHANNEL, entries);
  }

  private receive(payload: string): void {
    for (const entry of JSON.parse(payload) as (Entry | null)[]) {
      if (!entry) {
        this.receiver?.sweep();
        continue;
      }
      const [origin, queue, group, type, tenant, changed = false] = entry;
      this.receiver?.hint({ origin, queue, group, type, tenant }, changed);
    }
  }
}

function entryOf({ origin, queue, group, type, tenant }: Hint, changed: boolean): string {
  const entry: Entry = [origin, queue, group, type];
  if (changed) entry.push(tenant, true);
  else if (tenant) entry.push(tenant);
  return JSON.stringify(entry);
}
