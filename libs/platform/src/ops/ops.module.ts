import { Global, Module } from '@nestjs/common';
import { Lag } from '../kafka/admin/lag.js';
import { Reconsumer } from '../kafka/admin/reconsumer.js';
import { BackfillReports } from './backfill-reports.js';
import { Eraser } from './eraser.js';
import { HistoryReader } from './history/history-reader.js';
import { Messages } from './history/messages.js';
import { BackfillRoutes } from './http/backfill-routes.js';
import { HistoryRoutes } from './http/history-routes.js';
import { JobsRoutes } from './http/jobs-routes.js';
import { OpsRouter } from './http/ops-router.js';
import { ProfileRoutes } from './http/profile-routes.js';
import { ReconsumeRoutes } from './http/reconsume-routes.js';
import { ChartPoints } from './live/chart-points.js';
import { PoolMetrics } from './live/pool-metrics.js';
import { Rates } from './live/rates.js';
import { RollCall } from './live/roll-call.js';
import { ServiceReports } from './live/service-reports.js';
import { ServiceStatus } from './live/service-status.js';
import { Waits } from './live/waits.js';
import { Operator } from './operator.js';
import { OpsPool } from './ops-pool.js';
import { Pauser } from './pauser.js';

/** A service's side of the console and of the `waybill` command. */
@Global()
@Module({
  providers: [
    OpsRouter,
    JobsRoutes,
    HistoryRoutes,
    HistoryReader,
    Messages,
    ReconsumeRoutes,
    BackfillRoutes,
    BackfillReports,
    ProfileRoutes,
    Operator,
    Eraser,
    Pauser,
    RollCall,
    Waits,
    OpsPool,
    Lag,
    Reconsumer,
    Rates,
    ChartPoints,
    PoolMetrics,
    ServiceReports,
    ServiceStatus,
  ],
  exports: [Operator, Eraser],
})
export class OpsModule {}
