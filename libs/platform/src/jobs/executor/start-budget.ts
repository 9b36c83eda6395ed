import { setImmediate } from 'node:timers';

const CALLS = 64;
const MILLIS = 2;

/**
 * Limits the calls that start in one turn of the event loop. A request needs several turns, and
 * would otherwise wait in each for all the jobs in memory that need no I/O.
 */
export class StartBudget {
  private calls = 0;
  private endsAt = 0;

  constructor(private readonly onRenewed: () => void) {}

  get isSpent(): boolean {
    return this.calls >= CALLS;
  }

  spend(): void {
    const now = performance.now();
    if (this.calls++ === 0) {
      this.endsAt = now + MILLIS;
      setImmediate(this.renew);
    }
    if (now >= this.endsAt) this.calls = CALLS;
  }

  private readonly renew = (): void => {
    if (this.isSpent) this.onRenewed();
    this.calls = 0;
  };
}
