import { Injectable } from '@nestjs/common';
import { Handlers } from '../../jobs/handlers.js';
import { groupRef } from '../../jobs/job.js';
import { Pauses } from '../../jobs/pauses.js';
import type { JobSummary, Wait } from '../api/index.js';
import { OpsPool } from '../ops-pool.js';
import { readHeads } from '../sql/read-heads.js';
import { RollCall, SILENT, type Finding, type Roll } from './roll-call.js';

/** The most telling come first. An instance that can tell of a blocked loop has got past it for now. */
const CAUSES: [
  check: string,
  cause: Wait['for'],
  concerns?: (says: string, type: string) => boolean,
][] = [
  [SILENT, 'a silent instance'],
  ['leases', 'a lease'],
  ['connections', 'a connection', isAmongWaiting],
  ['jobs', 'a slot', (says, type) => says.startsWith(`"${type}" `) && says.includes(' for a slot')],
  ['jobs', 'a limit', (says, type) => says.startsWith(`"${type}" `)],
  ['event loop', 'a blocked event loop'],
];

/** The sentence names the types that hold the connections too, and of many types only the first few. */
function isAmongWaiting(says: string, type: string): boolean {
  const [waiting = ''] = says.split(' wait for ');
  return waiting.includes(` ${type} (`) || waiting.endsWith(' more');
}

/** Says what work waits for, from the pauses and from what the instances' health checks find. */
@Injectable()
export class Waits {
  constructor(
    private readonly pool: OpsPool,
    private readonly handlers: Handlers,
    private readonly pauses: Pauses,
    private readonly rollCall: RollCall,
  ) {}

  /** `findings` are those of the instances that would run it. */
  ofType(name: string, findings: Finding[]): Wait | undefined {
    const pause = this.pauses.of(name);
    if (pause) return { for: 'a pause', detail: `"${pause.type}" is paused`, since: pause.since };
    const type = this.handlers.renamed.get(name) ?? name;
    for (const [wanted, cause, concerns = () => true] of CAUSES) {
      for (const { instance, check, problem } of findings) {
        if (check !== wanted) continue;
        const parts = check === 'jobs' ? problem.split('; ') : [problem];
        const says = parts.find((part) => concerns(part, type));
        if (says) return { for: cause, detail: `${instance}: ${says}` };
      }
    }
    return undefined;
  }

  /** Sets `wait` on the jobs that something holds up. A waiting job shares the fate of its group's first. */
  async explain(jobs: JobSummary[]): Promise<void> {
    const waiting = jobs.filter(({ state }) => state === 'waiting');
    for (const job of jobs) if (job.state !== 'dead') job.wait = this.ofType(job.type, []);
    const open = waiting.filter(({ wait }) => !wait);
    if (open.length === 0) return;
    const groups = open.map(({ queue, group }) => groupRef(queue, group));
    const [heads, roll] = await Promise.all([readHeads(this.pool, groups), this.rollCall.take()]);
    for (const { at, type, hasFailed, owner } of heads) {
      const job = open[at] as JobSummary;
      const paused = this.ofType(type, []);
      if (paused)
        job.wait = {
          ...paused,
          detail: `a job ahead of it in its group waits because ${paused.detail}`,
        };
      else if (!hasFailed) job.wait = this.atOwner(type, owner, roll);
    }
  }

  private atOwner(type: string, owner: string | null, { findings }: Roll): Wait | undefined {
    if (owner === null) return { for: 'a lease', detail: 'no instance owns its origin' };
    // The owner has this lease, whatever others it waits for.
    const own = findings.filter(({ instance, check }) => instance === owner && check !== 'leases');
    return this.ofType(type, own);
  }
}

/** Each as `<check>: <problem>`, and with its instances unless all have it. */
export function problemsOf({ instances, findings }: Roll): string[] {
  const where = new Map<string, string[]>();
  for (const { instance, check, problem } of findings) {
    // A report lists the pauses apart, so that they are not taken for faults.
    if (check === 'pauses' && problem.startsWith('"')) continue;
    const text = check === SILENT ? `instance ${instance} ${problem}` : `${check}: ${problem}`;
    where.set(text, check === SILENT ? instances : [...(where.get(text) ?? []), instance]);
  }
  return [...where]
    .map(([text, on]) =>
      on.length < instances.length ? `${text} (on ${on.sort().join(', ')})` : text,
    )
    .sort();
}
