import type { StatementPool } from '../../database/statement-pool.js';
import type { Handler } from '../handlers.js';
import { Permits } from './permits.js';

interface Limited {
  readonly handler: Handler;
}

/** The lanes that share one limit, the one whose turn is next first. */
interface Sharers<Lane> {
  permits: Permits;
  lanes: Lane[];
}

export interface Dispatcher<Lane> {
  /** Whether only its limit could hold the lane back. */
  isReady(lane: Lane): boolean;
  /** Starts one call, with at most `allowed` jobs. */
  start(lane: Lane, allowed: number): void;
}

/** Shares each limit's permits among this instance's lanes: by priority, and then by turns. */
export class Limits<Lane extends Limited> {
  private readonly byName = new Map<string, Sharers<Lane>>();
  private readonly byLane = new Map<Lane, Permits>();

  constructor(
    private readonly pool: StatementPool,
    private readonly onPermits: () => void,
  ) {}

  /** Those of the lane's limit, if it has one. */
  permitsOf(lane: Lane): Permits | undefined {
    const { type, policy } = lane.handler;
    if (!policy.limit) return undefined;
    const known = this.byLane.get(lane);
    if (known) return known;
    const name = policy.limit.name ?? `type:${type}`;
    const sharers = this.byName.get(name) ?? {
      permits: new Permits(this.pool, name, policy.limit, this.onPermits),
      lanes: [],
    };
    sharers.lanes.push(lane);
    this.byName.set(name, sharers);
    this.byLane.set(lane, sharers.permits);
    return sharers.permits;
  }

  /** Starts what the permits allow, and asks for more if work is left. */
  dispatch(dispatcher: Dispatcher<Lane>): void {
    for (const { permits, lanes } of this.byName.values()) {
      for (;;) {
        const lane = highest(lanes.filter((it) => dispatcher.isReady(it)));
        const allowed = lane ? permits.availableTo(priorityOf(lane)) : 0;
        if (!lane || allowed === 0) {
          permits.wait(lane && priorityOf(lane));
          break;
        }
        lanes.push(...lanes.splice(lanes.indexOf(lane), 1));
        dispatcher.start(lane, allowed);
      }
    }
  }

  async stop(): Promise<void> {
    await Promise.all([...this.byName.values()].map(({ permits }) => permits.stop()));
  }
}

function highest<Lane extends Limited>(lanes: Lane[]): Lane | undefined {
  let best: Lane | undefined;
  for (const lane of lanes) if (!best || priorityOf(lane) > priorityOf(best)) best = lane;
  return best;
}

function priorityOf({ handler }: Limited): number {
  return handler.policy.priority;
}
