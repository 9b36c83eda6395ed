import { Injectable } from '@nestjs/common';
import { AppIdentity } from '../../app/app-identity.js';
import { Database, ServiceDataSource } from '../../database/database.js';
import { LibraryPool } from '../../database/library-pool.js';
import { StatementPool } from '../../database/statement-pool.js';
import { Health } from '../../observability/health.js';
import { Metrics } from '../../observability/metrics.js';
import { settlesWithin } from '../../util/promises.js';
import { Hints } from '../enqueue/hints.js';
import { TransactionBuffers } from '../enqueue/transaction-buffers.js';
import { Handlers } from '../handlers.js';
import { JobSettings } from '../job-settings.js';
import type { Vacating } from '../leases/handovers.js';
import { LeaseKeeper, type LeaseHolder } from '../leases/lease-keeper.js';
import { StandIn } from '../leases/stand-in.js';
import { LeaseTable } from '../sql/leases.js';
import { DueJobs } from '../upkeep/due-jobs.js';
import { Connections } from './connections.js';
import { Reporter } from './reporter.js';
import { Scheduler } from './scheduler.js';
import { LoopStalls } from '../../execution/loop-stalls.js';
import { Sweeper } from './sweeper.js';

const LAST_WORD_MS = 500;

interface Parts {
  leases: LeaseKeeper;
  scheduler: Scheduler;
  sweeper: Sweeper;
  stalls: LoopStalls;
  leasePool: StatementPool;
}

/** Runs the jobs of the origins that this instance holds leases for. */
@Injectable()
export class Executor {
  private parts: Parts | undefined;
  /** It outlasts `parts`, for the jobs that finish during a stop. */
  private leases: LeaseKeeper | undefined;
  private paused: ReadonlySet<string> = new Set();

  constructor(
    private readonly identity: AppIdentity,
    private readonly settings: JobSettings,
    private readonly database: Database,
    private readonly dataSource: ServiceDataSource,
    private readonly pool: LibraryPool,
    private readonly handlers: Handlers,
    private readonly hints: Hints,
    private readonly buffers: TransactionBuffers,
    private readonly dueJobs: DueJobs,
    private readonly metrics: Metrics,
    private readonly health: Health,
  ) {
    const help = 'Origins whose jobs this instance runs';
    metrics.collected('origins_owned', help, [], (gauge) => gauge.set(this.origins().length));
    health.register('leases', { critical: false, check: () => this.parts?.leases.problem() });
    health.register('event loop', { critical: false, check: () => this.parts?.stalls.problem() });
    health.register('clock', { critical: false, check: () => this.parts?.leases.clock.problem() });
    health.register('jobs', { critical: false, check: () => this.parts?.scheduler.problem() });
  }

  origins(): number[] {
    return this.parts?.leases.origins() ?? [];
  }

  /** Whether the lease of that epoch is this instance's right now, as far as it can know. */
  holds(epoch: string): boolean {
    return this.leases?.holds(epoch) ?? false;
  }

  /**
   * `assigned` says which origins this instance should own, whenever it is asked. `onHandOver` gets
   * those under which none of the library's own jobs runs any more, just before it gives them up.
   */
  start(
    assigned: () => ReadonlySet<number>,
    onHandOver?: (origins: number[]) => Promise<void>,
  ): void {
    const { settings, database, pool } = this;
    // A connection of its own, so that no load can delay a renewal.
    const leasePool = new StatementPool(database, {
      purpose: 'leases',
      size: 1,
      timeoutMs: settings.JOB_LEASE_TIMEOUT,
    });
    const { instanceId } = this.identity;
    const stalls = new LoopStalls((): string[] => scheduler.runningTypes());
    const standIn = new StandIn(database, instanceId, settings.JOB_LEASE_TIMEOUT);
    const holder: LeaseHolder = {
      assigned,
      onAcquired: () => sweeper.sweep(),
      onFreed: () => scheduler.groups.unpark(),
      vacate: (ending, graceMs): Vacating => {
        const vacating = scheduler.vacate(ending, graceMs);
        const ready = vacating.ready.then(async () => {
          const origins = ending.filter(({ epoch }) => this.holds(epoch)).map((it) => it.origin);
          if (onHandOver && origins.length > 0)
            await settlesWithin(onHandOver(origins), LAST_WORD_MS);
        });
        return { ...vacating, ready, ended: ready.then(() => vacating.ended) };
      },
    };
    const table = new LeaseTable(leasePool, instanceId);
    const leases = new LeaseKeeper(table, settings, holder, standIn, stalls);
    this.leases = leases;
    const connections = new Connections(this.dataSource, pool, this.buffers);
    this.health.register('connections', { critical: false, check: () => connections.problem });
    const scheduler = new Scheduler({
      pool,
      connections,
      handlers: this.handlers,
      leases,
      stalls,
      reporter: new Reporter(this.metrics, () => leases.origins().length > 0),
      onBackoff: (delayMs) => this.dueJobs.loop.wake(delayMs),
      onRoom: (): void => sweeper.look(),
    });
    scheduler.pause(this.paused);
    const sweeper = new Sweeper(pool, scheduler, () => leases.origins());
    this.hints.receiver = {
      owns: (origin) => leases.get(origin) !== undefined,
      hint: (hint, changed) => scheduler.groups.hint(hint, { changed }),
      sweep: () => sweeper.sweep(),
    };
    this.parts = { leases, scheduler, sweeper, leasePool, stalls };
    stalls.start();
    leases.start();
    sweeper.loop.start();
  }

  /** From now on no job of these types starts here, and those of all others do. */
  pause(types: ReadonlySet<string>): void {
    const resumes = [...this.paused].some((type) => !types.has(type));
    this.paused = new Set(types);
    this.parts?.scheduler.pause(types);
    if (resumes) this.parts?.sweeper.sweep();
  }

  /** Acts on a new assignment now, and not at the next renewal. */
  reassign(): void {
    this.parts?.leases.loop.wake();
  }

  /** Hands the origins over, and lets running jobs go on for `graceMs`. */
  async stop(graceMs = 1000): Promise<void> {
    if (!this.parts) return;
    const { leases, scheduler, sweeper, leasePool, stalls } = this.parts;
    this.parts = undefined;
    await Promise.all([leases.stop(graceMs), sweeper.loop.stop()]);
    stalls.stop();
    await Promise.all([scheduler.stop(), leasePool.close()]);
  }
}
