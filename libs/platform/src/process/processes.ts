import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { ServiceDataSource } from '../database/database.js';
import { runnerOf } from '../database/internals/join-transactions.js';
import { Jobs } from '../jobs/enqueue/jobs.js';
import { checkId, decodeState, type ProcessDefinition, type StateOf } from './define-process.js';
import { insertRow, readRows, refOf, type ProcessStatus } from './process-rows.js';

/** A process as its last committed step left it. */
export interface ProcessSnapshot<State> {
  id: string;
  /** It is `starting` from `Processes.start` until the first step, then `running`, and then `ended`. */
  status: ProcessStatus;
  state: State;
  startedAt: Date;
  /** Null until a step has called `complete()`. */
  endedAt: Date | null;
}

/**
 * Starts and reads processes from outside their steps, as in a resolver. Any provider can inject it.
 *
 * @example
 * constructor(private readonly processes: Processes) {}
 */
@Injectable()
export class Processes {
  constructor(
    private readonly dataSource: ServiceDataSource,
    private readonly jobs: Jobs,
  ) {}

  /**
   * Starts a process if `tx` commits. It can be read at once, and its `@OnStart` step follows as a
   * job. Returns false, and changes nothing, if there is one with this id already.
   *
   * @example
   * await processes.start(tx, Checkout, order.id, { paid: false });
   */
  async start<Process extends ProcessDefinition>(
    tx: EntityManager,
    process: Process,
    id: string,
    state: StateOf<Process>,
  ): Promise<boolean> {
    const runner = runnerOf(tx);
    if (!runner?.isTransactionActive || runner.isReleased) {
      throw new Error(
        `Process "${process.name}" needs an open transaction to start in. ` +
          'Pass the manager that dataSource.transaction() or job.transaction() gives you.',
      );
    }
    const ref = await refOf(runner.manager, process, checkId(process, id));
    const row = { status: 'starting', state: process.codec.encode(state), kept: 0 } as const;
    if (!(await insertRow(ref, row))) return false;
    await this.jobs.enqueue(tx, process.start, { id, payload: null });
    return true;
  }

  /**
   * Undefined if it has not started, or ended longer ago than its `keepFor`.
   *
   * @example
   * const checkout = await processes.read(Checkout, orderId);
   */
  async read<Process extends ProcessDefinition>(
    process: Process,
    id: string,
    tx?: EntityManager,
  ): Promise<ProcessSnapshot<StateOf<Process>> | undefined> {
    return (await this.readMany(process, [id], tx))[0];
  }

  /**
   * Reads many in one query, and answers in the order of `ids`, as a loader needs.
   *
   * @example
   * const checkouts = await processes.readMany(Checkout, orderIds);
   */
  async readMany<Process extends ProcessDefinition>(
    process: Process,
    ids: readonly string[],
    tx: EntityManager = this.dataSource.manager,
  ): Promise<(ProcessSnapshot<StateOf<Process>> | undefined)[]> {
    return (await readRows(tx, process, ids)).map(
      (row, index) =>
        row && {
          id: ids[index] as string,
          status: row.status,
          state: decodeState(process, row.state) as StateOf<Process>,
          startedAt: new Date(row.startedAt),
          endedAt: row.endedAt === null ? null : new Date(row.endedAt),
        },
    );
  }
}
