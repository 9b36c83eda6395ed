import { Budget } from '../../util/budget.js';
import type { Message } from './record-batches.js';

const FETCH_BYTES = 4_000_000;
/** A fetch that waits for new messages has no turn, so it asks for little. */
export const POLL_BYTES = 128_000;
/** A reader with more unread records than this is behind. */
export const FEW_RECORDS = 100;
/** Smaller stores would cost more for each message. */
const LEAST_SHARE = 1 / 8;
/** After this long without a stored chunk, a reader is taken to wait for a server of its own. */
const PATIENCE_MS = 500;

/**
 * The memory that a service's readers share. Each needs a turn to fetch much, and to unpack what it
 * has fetched. The more of them there are, the less each fetches and stores at once.
 */
export class Room {
  /** For readers that are behind. */
  readonly busy: Budget;
  /** For those with a few new messages, which so never wait behind a backlog. */
  readonly quiet: Budget;

  /** `stores` has the turns that chunks wait for: all of them, and those that are much. */
  constructor(stores: { all: Budget; large: Budget }) {
    this.busy = new Budget(3, { ms: PATIENCE_MS, next: stores.large });
    this.quiet = new Budget(6, { ms: PATIENCE_MS, next: stores.all });
  }

  /** How much of a full fetch or chunk a reader may have now. */
  get share(): number {
    return Math.max(LEAST_SHARE, this.busy.share);
  }

  get fetchBytes(): number {
    return Math.ceil(FETCH_BYTES * this.share);
  }
}

/** Whether it is more than a reader that keeps up usually brings. */
export function isMuch(messages: Message[]): boolean {
  if (messages.length > FEW_RECORDS) return true;
  return messages.reduce((sum, { value }) => sum + (value?.length ?? 0), 0) > POLL_BYTES;
}
