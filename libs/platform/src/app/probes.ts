import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { Request, Response } from 'express';
import { collectDefaultMetrics } from 'prom-client';
import { Health } from '../observability/health.js';
import { Metrics } from '../observability/metrics.js';
import { AppIdentity } from './app-identity.js';
import { addLibraryRoutes } from './library-routes.js';

/** Health and metrics routes. They are not a controller, so that no global guard can lock them. */
@Injectable()
export class Probes implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost,
    private readonly identity: AppIdentity,
    private readonly health: Health,
    private readonly metrics: Metrics,
  ) {}

  onModuleInit(): void {
    const { registry } = this.metrics;
    registry.setDefaultLabels({ service: this.identity.name });
    // The default of sampling the event loop every 10 ms is most of an idle process's CPU.
    collectDefaultMetrics({
      register: registry,
      prefix: 'waybill_',
      eventLoopMonitoringPrecision: 100,
    });
    // A script that runs in the service's module has no HTTP server.
    if (this.host.httpAdapter) addLibraryRoutes(this.host, () => this.addRoutes());
  }

  private addRoutes(): void {
    const { registry } = this.metrics;
    const http = this.host.httpAdapter;
    http.get('/health/live', (_: Request, response: Response) => {
      response.json({ status: 'ok' });
    });
    http.get('/health/ready', async (_: Request, response: Response) => {
      const report = await this.health.report();
      response.status(report.status === 'unavailable' ? 503 : 200).json(report);
    });
    http.get('/metrics', async (_: Request, response: Response) => {
      response.type(registry.contentType).send(await registry.metrics());
    });
  }
}
