import type { StatementPool } from '../../database/statement-pool.js';
import { Loop } from '../../util/loop.js';
import { readInstances } from '../sql/leases.js';

const LONGEST_PAUSE_MS = 1500;

/**
 * Finds the instances whose leases have run out, at the moment that they do. Postgres tells that
 * sooner than whoever assigns the origins, which waits for a session of 6 seconds or more to end.
 */
export class LapseWatch {
  readonly loop = new Loop(LapseWatch.name, () => this.step());

  constructor(
    private readonly pool: StatementPool,
    private readonly instanceId: string,
    /** Gets all that have lapsed, after each reading. */
    private readonly onReading: (lapsed: ReadonlySet<string>) => void,
  ) {}

  private async step(): Promise<number> {
    const instances = await readInstances(this.pool);
    const lapsed = new Set(instances.filter(({ leftMs }) => leftMs <= 0).map(({ id }) => id));
    // If this one has lapsed too, the trouble may be Postgres's, and the others about to renew.
    if (!lapsed.has(this.instanceId)) this.onReading(lapsed);
    const living = instances.filter(({ leftMs }) => leftMs > 0);
    return Math.min(LONGEST_PAUSE_MS, ...living.map(({ leftMs }) => Math.ceil(leftMs)));
  }
}
