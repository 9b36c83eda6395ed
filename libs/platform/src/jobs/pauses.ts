import { Injectable, Logger } from '@nestjs/common';
import { LibraryPool } from '../database/library-pool.js';
import { Notifications } from '../database/notifications.js';
import { Health } from '../observability/health.js';
import { Metrics } from '../observability/metrics.js';
import { Loop } from '../util/loop.js';
import { Executor } from './executor/executor.js';
import { Handlers } from './handlers.js';
import { namesOf } from './job.js';
import { addPause, PAUSES_CHANNEL, readPauses, removePauses, type PauseRow } from './sql/pauses.js';

/** For an instance that cannot listen. The others hear of a change at once. */
const REREAD_MS = 10_000;

export interface Pause {
  type: string;
  /** In ISO 8601. */
  since: string;
  caller: string;
}

/** The job types that an operator holds. The table decides, and this instance's executor follows it. */
@Injectable()
export class Pauses {
  readonly loop = new Loop(Pauses.name, () => this.read().then(() => REREAD_MS));

  private readonly logger = new Logger(Pauses.name);
  private byType = new Map<string, Pause>();
  private readonly reads = { begun: 0, applied: 0 };

  constructor(
    private readonly pool: LibraryPool,
    private readonly handlers: Handlers,
    private readonly executor: Executor,
    notifications: Notifications,
    health: Health,
    metrics: Metrics,
  ) {
    const wake = (): void => this.loop.wake();
    notifications.listen(PAUSES_CHANNEL, { onMessage: wake, onConnect: wake });
    health.register('pauses', { critical: false, check: () => this.problem() });
    metrics.collected('type_paused', '1 for each job type that is paused', ['type'], (gauge) => {
      for (const type of this.held()) gauge.set({ type }, 1);
    });
  }

  /** Until the table has been read, any type may be paused. Call it as the executor starts. */
  holdUntilRead(): void {
    if (this.reads.applied > 0) return;
    this.executor.pause(new Set(this.handlers.all().map(({ type }) => type)));
  }

  /** Under today's names. */
  all(): Pause[] {
    return [...this.byType.values()];
  }

  /** The pause that holds the jobs which are stored under this name. */
  of(name: string): Pause | undefined {
    if (this.byType.size === 0) return undefined;
    const types = this.withTwin(this.handlers.renamed.get(name) ?? name);
    return types.map((type) => this.byType.get(type)).find(Boolean);
  }

  /** Every name under which a held job may be stored. */
  heldNames(): string[] {
    return this.all().flatMap(({ type }) => this.everyName(type));
  }

  /** Tells whether that has changed anything. */
  async pause(type: string, caller: string): Promise<boolean> {
    const row = { names: namesOf(this.handlers.get(type)), caller };
    const changed = await addPause(this.pool, row, this.everyName(type));
    await this.read();
    return changed;
  }

  async resume(type: string): Promise<boolean> {
    const changed = await removePauses(this.pool, this.everyName(type));
    await this.read();
    return changed;
  }

  async read(): Promise<void> {
    const turn = ++this.reads.begun;
    const rows = await readPauses(this.pool);
    if (turn < this.reads.applied) return;
    const [before, isFirst] = [this.byType, this.reads.applied === 0];
    this.reads.applied = turn;
    this.byType = new Map(rows.map((row) => this.pauseOf(row)).map((it) => [it.type, it]));

    const paused = this.all().filter(({ type }) => !before.has(type));
    const resumed = [...before.keys()].filter((type) => !this.byType.has(type));
    if (isFirst || paused.length + resumed.length > 0) this.executor.pause(new Set(this.held()));
    for (const pause of paused) this.logger.warn(describe(pause));
    for (const type of resumed) this.logger.log(`"${type}" is resumed`);
  }

  private problem(): string | undefined {
    const { problem } = this.loop;
    if (problem && this.reads.applied === 0) return `no job starts until they are read: ${problem}`;
    return this.all().map(describe).join('; ') || undefined;
  }

  /** During a deploy or after a rollback, this release may know the type by a former name only. */
  private pauseOf({ names, since, caller }: PauseRow): Pause {
    const known = new Set(this.handlers.all().map(({ type }) => type));
    const todays = names.map((name) => this.handlers.renamed.get(name) ?? name);
    const type = todays.find((it) => known.has(it)) ?? names[0];
    return { type, since: since.toISOString(), caller };
  }

  private held(): string[] {
    return [...this.byType.keys()].flatMap((type) => this.withTwin(type));
  }

  private everyName(type: string): string[] {
    return this.withTwin(type).flatMap((it) => namesOf(this.handlers.get(it)));
  }

  private withTwin(type: string): string[] {
    const one = this.handlers.all().find((it) => it.twin && [it.type, it.twin].includes(type));
    return one?.twin ? [one.type, one.twin] : [type];
  }
}

function describe({ type, since, caller }: Pause): string {
  return `"${type}" has been paused since ${since}, by ${caller}`;
}
