import type { Handlers } from '../handlers.js';
import { namesOf } from '../job.js';
import { Lane } from './lane.js';

/** The lanes, each made when its type is first met. */
export class Lanes {
  readonly all: Lane[] = [];
  /** Every name, today's and former, of the types that are paused. */
  paused: string[] = [];

  private readonly byType = new Map<string, Lane>();

  constructor(
    private readonly handlers: Handlers,
    private readonly onTurnedAway: () => void,
  ) {}

  of(name: string): Lane {
    const type = this.handlers.renamed.get(name) ?? name;
    let lane = this.byType.get(type);
    if (!lane) {
      this.all.push((lane = new Lane(this.handlers.get(type), this.onTurnedAway)));
      this.byType.set(type, lane);
    }
    return lane;
  }

  pause(types: ReadonlySet<string>): void {
    this.paused = [...types].flatMap((it) => namesOf(this.handlers.get(it)));
  }

  isPaused({ handler }: Lane): boolean {
    return this.paused.includes(handler.type);
  }
}
