import { Injectable } from '@nestjs/common';
import { Notifications } from '../../database/notifications.js';
import { Batcher } from '../../util/batcher.js';
import type { Hint } from '../job.js';

const CHANNEL = 'waybill_jobs';
const MAX_UNSENT = 50_000;

/** `changed` marks a group that an operator has altered. */
type Entry = [origin: number, queue: string, group: string, type: string, changed?: true];

export interface HintReceiver {
  /** Tells whether the group is this instance's. With `changed`, what was read of it is stale. */
  hint(hint: Hint, changed: boolean): boolean;
  /** Hints may have been lost. */
  sweep(): void;
}

/** Tells the owner of a group that it has work: directly, or else by NOTIFY after the commit. */
@Injectable()
export class Hints {
  receiver: HintReceiver | undefined;

  private readonly unsent = new Set<string>();
  private readonly sender = new Batcher<undefined, void>(() => this.send());

  constructor(private readonly notifications: Notifications) {
    notifications.listen(CHANNEL, {
      onMessage: (payload) => this.receive(payload),
      onConnect: () => this.receiver?.sweep(),
    });
  }

  announce(hints: Hint[], { changed = false } = {}): void {
    const wasEmpty = this.unsent.size === 0;
    for (const hint of hints) {
      if (this.receiver?.hint(hint, changed) || this.unsent.size >= MAX_UNSENT) continue;
      const entry: Entry = [hint.origin, hint.queue, hint.group, hint.type];
      this.unsent.add(JSON.stringify(changed ? [...entry, true] : entry));
    }
    // A hint that cannot be sent costs time and no work: the owner's sweep finds the group.
    if (wasEmpty && this.unsent.size > 0) this.sender.add(undefined).catch(() => undefined);
  }

  private send(): Promise<void> {
    const entries = [...this.unsent];
    this.unsent.clear();
    return this.notifications.broadcast(CHANNEL, entries);
  }

  private receive(payload: string): void {
    for (const [origin, queue, group, type, changed = false] of JSON.parse(payload) as Entry[]) {
      this.receiver?.hint({ origin, queue, group, type }, changed);
    }
  }
}
