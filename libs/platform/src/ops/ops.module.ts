import { Global, Module, type OnModuleInit } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { Lag } from '../kafka/admin/lag.js';
import { Reconsumer } from '../kafka/admin/reconsumer.js';
import { Eraser } from './eraser.js';
import { EraseController } from './http/erase.controller.js';
import { JobsController } from './http/jobs.controller.js';
import { mountControllers } from './http/mount-controllers.js';
import { ProcessesController } from './http/processes.controller.js';
import { ProfileController } from './http/profile.controller.js';
import { ReconsumeController } from './http/reconsume.controller.js';
import { History } from './live/history.js';
import { PoolMetrics } from './live/pool-metrics.js';
import { Rates } from './live/rates.js';
import { ServiceReports } from './live/service-reports.js';
import { ServiceStatus } from './live/service-status.js';
import { Operator } from './operator.js';
import { OpsPool } from './ops-pool.js';

const controllers = [
  JobsController,
  ReconsumeController,
  EraseController,
  ProfileController,
  ProcessesController,
];

/** A service's side of the console and of the `waybill` command. */
@Global()
@Module({
  providers: [
    ...controllers,
    Operator,
    Eraser,
    OpsPool,
    Lag,
    Reconsumer,
    Rates,
    History,
    PoolMetrics,
    ServiceReports,
    ServiceStatus,
  ],
  exports: [Operator, Eraser],
})
export class OpsModule implements OnModuleInit {
  constructor(private readonly moduleRef: ModuleRef) {}

  onModuleInit(): void {
    mountControllers(this.moduleRef, OpsModule, controllers);
  }
}
