import { Global, Module, type MiddlewareConsumer, type NestModule } from '@nestjs/common';
import express from 'express';
import { Lag } from '../kafka/admin/lag.js';
import { Reconsumer } from '../kafka/admin/reconsumer.js';
import { JobsController } from './http/jobs.controller.js';
import { ProfileController } from './http/profile.controller.js';
import { ReconsumeController } from './http/reconsume.controller.js';
import { History } from './live/history.js';
import { PoolMetrics } from './live/pool-metrics.js';
import { Rates } from './live/rates.js';
import { ServiceReports } from './live/service-reports.js';
import { Operator } from './operator.js';
import { OpsPool } from './ops-pool.js';

const controllers = [JobsController, ReconsumeController, ProfileController];

/** A service's side of the console and of the `waybill` command. */
@Global()
@Module({
  controllers,
  providers: [Operator, OpsPool, Lag, Reconsumer, Rates, History, PoolMetrics, ServiceReports],
  exports: [Operator],
})
export class OpsModule implements NestModule {
  configure(consumer: MiddlewareConsumer): void {
    consumer.apply(express.json({ limit: '32kb' })).forRoutes(...controllers);
  }
}
