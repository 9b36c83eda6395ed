import { Body, Get, HttpCode, NotFoundException, Param, Post, Query } from '@nestjs/common';
import type { Caller } from '../../auth/caller.js';
import { CurrentCaller } from '../../auth/scopes.js';
import type * as api from '../api/index.js';
import { ServiceReports } from '../live/service-reports.js';
import { ServiceStatus } from '../live/service-status.js';
import { Operator } from '../operator.js';
import { OpsPool } from '../ops-pool.js';
import { readFailurePage, readSetIds, readSetJobs } from '../sql/failure-sets.js';
import { listJobs, readJob } from '../sql/find-jobs.js';
import { readGroup } from '../sql/read-group.js';
import { OpsRoutes } from './ops-routes.js';
import { parse, Requests } from './requests.js';

/** What the console and the `waybill` command read and change. Any instance answers for all. */
@OpsRoutes()
export class JobsController {
  constructor(
    private readonly pool: OpsPool,
    private readonly reports: ServiceReports,
    private readonly serviceStatus: ServiceStatus,
    private readonly operator: Operator,
  ) {}

  @Get('overview')
  overview(): Promise<api.Overview> {
    return this.reports.overview();
  }

  @Get('status')
  status(): Promise<api.Status> {
    return this.serviceStatus.read();
  }

  @Get('timing')
  timing(): Promise<api.ConsumerTiming> {
    return this.reports.timing();
  }

  @Post('sets')
  @HttpCode(200)
  sets(@Body() request: unknown): Promise<api.FailurePage> {
    return readFailurePage(this.pool, parse(Requests.failurePage, request));
  }

  @Post('sets/jobs')
  @HttpCode(200)
  setJobs(@Body() request: unknown): Promise<api.JobSummary[]> {
    return readSetJobs(this.pool, parse(Requests.setJobs, request));
  }

  @Post('sets/ids')
  @HttpCode(200)
  setIds(@Body() request: unknown): Promise<string[]> {
    return readSetIds(this.pool, parse(Requests.setIds, request));
  }

  @Get('group')
  group(@Query() query: unknown): Promise<api.GroupReport> {
    return readGroup(this.pool, parse(Requests.group, query).key);
  }

  /** A POST, because an error to filter by can be longer than a URL may be. */
  @Post('search')
  @HttpCode(200)
  search(@Body() filter: unknown): Promise<api.JobSummary[]> {
    return listJobs(this.pool, parse(Requests.filter, filter));
  }

  @Get('job')
  async job(@Query() query: unknown): Promise<api.JobDetail> {
    const { id, group } = parse(Requests.job, query);
    const job = await readJob(this.pool, id, group);
    if (!job) throw new NotFoundException(`There is no job ${id}. One that is done leaves no row.`);
    return job;
  }

  @Post('actions/:action')
  @HttpCode(200)
  act(
    @Param('action') action: string,
    @Body() selection: unknown,
    @Query() query: unknown,
    @CurrentCaller() { subject }: Caller,
  ): Promise<api.ActionResult> {
    const method = parse(Requests.action, action);
    const options = parse(Requests.actionOptions, query);
    return this.operator[method](parse(Requests.selection, selection), subject, options);
  }
}
