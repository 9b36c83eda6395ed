import { Get, Query } from '@nestjs/common';
import { z } from 'zod';
import type { ProcessReport } from '../api/index.js';
import { OpsPool } from '../ops-pool.js';
import { readProcesses } from '../sql/read-processes.js';
import { OpsRoutes } from './ops-routes.js';
import { parse } from './requests.js';

const ById = z.object({ id: z.string().min(1) });

@OpsRoutes()
export class ProcessesController {
  constructor(private readonly pool: OpsPool) {}

  @Get('processes')
  processes(@Query() query: unknown): Promise<ProcessReport[]> {
    return readProcesses(this.pool, parse(ById, query).id);
  }
}
