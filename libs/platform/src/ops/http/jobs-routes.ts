import { Injectable, NotFoundException, type OnModuleInit } from '@nestjs/common';
import { AppIdentity } from '../../app/app-identity.js';
import type { ActionResult, GroupReport, JobDetail, JobSummary } from '../api/index.js';
import { Eraser } from '../eraser.js';
import { ServiceReports } from '../live/service-reports.js';
import { ServiceStatus } from '../live/service-status.js';
import { Waits } from '../live/waits.js';
import { Operator } from '../operator.js';
import { OpsPool } from '../ops-pool.js';
import { readFailurePage } from '../sql/failure-sets.js';
import { listJobs, listLongJobs, readJob } from '../sql/find-jobs.js';
import { readGroup, readGroupJobs } from '../sql/read-group.js';
import { readProcesses } from '../sql/read-processes.js';
import { readListing, readSetJobs } from '../sql/set-members.js';
import { type OpsCall, OpsRouter } from './ops-router.js';
import { parse, Requests } from './requests.js';

const LONG_JOBS_LISTED = 21;

/** What the console and the `waybill` command read and change. Any instance answers for all. */
@Injectable()
export class JobsRoutes implements OnModuleInit {
  constructor(
    private readonly router: OpsRouter,
    private readonly identity: AppIdentity,
    private readonly pool: OpsPool,
    private readonly reports: ServiceReports,
    private readonly status: ServiceStatus,
    private readonly operator: Operator,
    private readonly eraser: Eraser,
    private readonly waits: Waits,
  ) {}

  onModuleInit(): void {
    const { router, pool } = this;
    // As a gateway lists its services, for a command that calls this one directly.
    router.get('services', () => Promise.resolve([this.identity.name]));
    router.get('overview', () => this.reports.overview());
    router.get('status', () => this.status.read());
    router.get('timing', () => this.reports.timing());
    router.post('sets', ({ body }) => readFailurePage(pool, parse(Requests.failurePage, body)));
    router.post('sets/jobs', ({ body }) =>
      this.explained(readSetJobs(pool, parse(Requests.setJobs, body))),
    );
    router.post('sets/listing', ({ body }) => readListing(pool, parse(Requests.listing, body)));
    router.get('group', (call) => this.group(call));
    router.post('group/jobs', ({ body }) =>
      this.explained(readGroupJobs(pool, parse(Requests.groupJobs, body))),
    );
    router.get('processes', ({ query }) => readProcesses(pool, parse(Requests.process, query).id));
    // A POST, because an error to filter by can be longer than a URL may be.
    router.post('search', ({ body }) =>
      this.explained(listJobs(pool, parse(Requests.filter, body))),
    );
    router.get('long-jobs', () => this.explained(listLongJobs(pool, LONG_JOBS_LISTED)));
    router.get('job', (call) => this.job(call));
    router.post('actions/:action', (call) => this.act(call));
    for (const action of ['pause', 'resume'] as const) {
      router.post(action, ({ body, caller }) =>
        this.operator[action](parse(Requests.pause, body).type, caller),
      );
    }
    // The key is in the body, which keeps it out of the logs of proxies.
    router.post('erase', ({ body, caller }) =>
      this.eraser.erase(parse(Requests.erase, body), caller),
    );
  }

  private async job({ query }: OpsCall): Promise<JobDetail> {
    const { id, group } = parse(Requests.job, query);
    const job = await readJob(this.pool, id, group);
    if (!job)
      throw new NotFoundException(`There is no job ${id}. One that has ended is in history.`);
    await this.waits.explain([job]);
    return job;
  }

  private async group({ query }: OpsCall): Promise<GroupReport> {
    const report = await readGroup(this.pool, parse(Requests.group, query).key);
    await this.waits.explain([...report.queues.flatMap(({ jobs }) => jobs), ...report.delayed]);
    return report;
  }

  private async explained(listing: Promise<JobSummary[]>): Promise<JobSummary[]> {
    const jobs = await listing;
    await this.waits.explain(jobs);
    return jobs;
  }

  private act({ params, body, query, caller }: OpsCall): Promise<ActionResult> {
    const method = parse(Requests.action, params.action);
    const options = parse(Requests.actionOptions, query);
    return this.operator[method](parse(Requests.selection, body), caller, options);
  }
}
