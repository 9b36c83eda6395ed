import type { DataSource } from 'typeorm';
import { poolOf } from '../../database/internals/adopt-pool.js';
import type { StatementPool } from '../../database/statement-pool.js';
import type { TransactionBuffers } from '../enqueue/transaction-buffers.js';
import { Arbiter } from './lending/arbiter.js';
import { Claim, type Caller } from './lending/claim.js';
import { describeStandstill } from './lending/standstill.js';

/** The service's data source, as handlers reach it. */
export class Connections {
  private readonly arbiter: Arbiter;

  constructor(
    readonly dataSource: DataSource,
    readonly library: StatementPool,
    readonly buffers: TransactionBuffers,
  ) {
    this.arbiter = new Arbiter(poolOf(dataSource), library);
  }

  /** For the health check. */
  get problem(): string | undefined {
    return describeStandstill(this.arbiter);
  }

  claimFor(type: string, caller: Caller): Claim {
    return new Claim(this.arbiter, this.arbiter.linesOf(type), caller);
  }

  /** Whether the app has subscribers that run inside a transaction, at its start or its end. */
  hasHooksInside(): boolean {
    return this.dataSource.subscribers.some(
      (it) =>
        it !== this.buffers && ('afterTransactionStart' in it || 'beforeTransactionCommit' in it),
    );
  }
}
