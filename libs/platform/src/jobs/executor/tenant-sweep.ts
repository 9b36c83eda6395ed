import type { StatementPool } from '../../database/statement-pool.js';
import { namesOf, type GroupRef } from '../job.js';
import { scanGroupsOf, scanTenants, type TenantRef } from '../sql/scan-tenants.js';
import type { Lane } from './lane.js';
import type { Scheduler } from './scheduler.js';
import { MAX_WANTED } from './wanted.js';

const PAGE = 1000;
/** Of one type. Further tenants wait in the table until one of these has been walked to its end. */
const MAX_PASSES = 5000;

interface Pass extends TenantRef {
  after?: GroupRef;
  /** Whether a hint has been turned away since it began. */
  again: boolean;
}

/** One stored name of a type, and the walk over its tenants. */
interface Walk {
  lane: Lane;
  /** By tenant, the one that has waited longest first. */
  passes: Map<string, Pass>;
  /** How far the search for tenants has come, while one is under way. */
  after?: string;
  again: boolean;
}

/**
 * Finds the groups of each tenant apart, as fast as that tenant's are run. In one walk over all
 * groups, a small tenant would wait for its place among those of a large one.
 */
export class TenantSweep {
  private readonly walks = new Map<string, Walk>();
  private seeksTypes = false;

  constructor(
    private readonly pool: StatementPool,
    private readonly scheduler: Pick<Scheduler, 'lanes' | 'groups'>,
    private readonly origins: () => number[],
  ) {}

  get isUnderWay(): boolean {
    return this.walks.size > 0;
  }

  /** Looks for every tenant of every type. */
  sweep(): void {
    this.seeksTypes = true;
  }

  /** Looks for the groups of a tenant whose hint was turned away. */
  seek({ handler }: Lane, tenant: string): void {
    for (const type of namesOf(handler)) {
      const walk = this.walkOf(type);
      if (walk.passes.size < MAX_PASSES || walk.passes.has(tenant)) begin(walk, { type, tenant });
      else walk.again = true;
    }
  }

  /** Tells whether it did anything. If not, it waits for the lanes to make room. */
  async step(): Promise<boolean> {
    if (this.seeksTypes) await this.findTypes();
    let busy = false;
    for (const [type, walk] of this.walks) {
      const isPaused = this.scheduler.lanes.isPaused(walk.lane);
      if (!isPaused && (await this.findTenants(type, walk))) busy = true;
      if (!isPaused && (await this.findGroups(walk))) busy = true;
      const isOver = walk.passes.size === 0 && walk.after === undefined && !walk.again;
      if (isPaused || isOver) this.walks.delete(type);
    }
    return busy;
  }

  private async findTypes(): Promise<void> {
    this.seeksTypes = false;
    try {
      for (let after = '', next; ([next] = await this.tenantsPast(after, 1)) && next;) {
        this.walkOf(next.type).again = true;
        // No name has a character that sorts before this one.
        after = `${next.type}\u0001`;
      }
    } catch (error) {
      this.seeksTypes = true;
      throw error;
    }
  }

  private async findTenants(type: string, walk: Walk): Promise<boolean> {
    if (walk.after === undefined && walk.again) [walk.after, walk.again] = ['', false];
    if (walk.after === undefined || walk.passes.size + PAGE > MAX_PASSES) return false;
    const found = (await this.tenantsPast(type, PAGE, walk.after)).filter((it) => it.type === type);
    for (const tenant of found) begin(walk, tenant);
    walk.after = found.length === PAGE ? found.at(-1)?.tenant : undefined;
    return true;
  }

  private async findGroups({ lane, passes }: Walk): Promise<boolean> {
    const share = Math.min(PAGE, Math.ceil(MAX_WANTED / passes.size));
    const hungry: Pass[] = [];
    for (const pass of passes.values()) {
      if (lane.wanted.countOf(pass.tenant) < share) hungry.push(pass);
      if (hungry.length * share >= 2 * PAGE) break;
    }
    // Tenants that have been walked to their end still have groups in line.
    if (hungry.length === 0 || lane.wanted.size >= 4 * MAX_WANTED) return false;
    const found = await scanGroupsOf(this.pool, hungry, this.origins(), share);
    hungry.forEach((pass, at) => {
      const { type, tenant } = pass;
      const groups = found[at] as GroupRef[];
      for (const group of groups) {
        this.scheduler.groups.hint({ ...group, type, tenant }, { insist: true });
      }
      passes.delete(tenant);
      if (groups.length === share) passes.set(tenant, { ...pass, after: groups.at(-1) });
      else if (pass.again) passes.set(tenant, { type, tenant, again: false });
    });
    return true;
  }

  private tenantsPast(type: string, limit: number, tenant = ''): Promise<TenantRef[]> {
    return scanTenants(this.pool, { type, tenant }, limit);
  }

  private walkOf(type: string): Walk {
    const lane = this.scheduler.lanes.of(type);
    const walk = this.walks.get(type) ?? { lane, passes: new Map(), again: false };
    this.walks.set(type, walk);
    return walk;
  }
}

function begin({ passes }: Walk, { type, tenant }: TenantRef): void {
  const pass = passes.get(tenant);
  if (pass) pass.again = true;
  else passes.set(tenant, { type, tenant, again: false });
}
