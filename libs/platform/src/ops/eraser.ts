import { Injectable, Logger } from '@nestjs/common';
import { hash } from 'node:crypto';
import type { EntityManager } from 'typeorm';
import { ServiceDataSource } from '../database/database.js';
import { faultOf } from '../database/faults.js';
import { Hints } from '../jobs/enqueue/hints.js';
import { DEFAULT_QUEUE, groupRef } from '../jobs/job.js';
import type { Erasure, ErasureCounts, ErasureRequest } from './api/erasure.js';
import { beforeDeadline } from './sql/before-deadline.js';
import { countGroup, deleteGroup, findCandidates, type Target } from './sql/erase-group.js';

const MAX_PASSES = 10;

/**
 * Deletes what the library stores for a group in this service, as `waybill erase` does in all.
 *
 * @example
 * const { jobs, deadLetters } = await eraser.erase({ group: customerId }, 'privacy desk');
 */
@Injectable()
export class Eraser {
  private readonly logger = new Logger('Operator');

  constructor(
    private readonly dataSource: ServiceDataSource,
    private readonly hints: Hints,
  ) {}

  /** A job of the group that is running can no longer commit. `caller` goes in the log. */
  async erase({ group: key, also = [], dryRun }: ErasureRequest, caller: string): Promise<Erasure> {
    const target = { ...groupRef(DEFAULT_QUEUE, key), alsoIds: also };
    const candidates = await this.transaction((tx) => findCandidates(tx, target, key));
    if (dryRun) return { ...(await this.transaction((tx) => countGroup(tx, target))), candidates };

    const deleted = {
      jobs: 0,
      timers: 0,
      deadLetters: 0,
      unsentMessages: 0,
      processes: 0,
      history: 0,
    };
    try {
      // A job that was committing during a pass may have left a successor that the pass did not see.
      for (let pass = 0; pass < MAX_PASSES; pass++) {
        await this.deleteOnce(target, deleted);
        const left = await this.transaction((tx) => countGroup(tx, target));
        if (!Object.values(left).some(Boolean)) return { ...deleted, candidates };
      }
      return { ...deleted, candidates, stillArriving: true };
    } finally {
      // The key may be personal data itself.
      const groupSha256 = hash('sha256', key);
      this.logger.warn('Operator action: erase', { caller, groupSha256, ...deleted });
    }
  }

  /** All in one commit: with only its blocked head gone, the rest of a group would start to run. */
  private async deleteOnce(target: Target, deleted: ErasureCounts): Promise<void> {
    try {
      const { counts, altered } = await this.transaction((tx) => deleteGroup(tx, target));
      // The owner may hold the group's next jobs in memory.
      this.hints.announce(altered, { changed: true });
      for (const kind of Object.keys(counts) as (keyof ErasureCounts)[])
        deleted[kind] += counts[kind];
    } catch (error) {
      // A deadlock with a batch that was committing. The next pass tries again.
      if (faultOf(error) !== 'conflict') throw error;
    }
  }

  private transaction<T>(work: (tx: EntityManager) => Promise<T>): Promise<T> {
    return beforeDeadline(this.dataSource, undefined, work);
  }
}
