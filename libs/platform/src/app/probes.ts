import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Server } from 'node:http';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import express, { type Request, type Response } from 'express';
import { Health } from '../observability/health.js';
import { metricsPage } from '../observability/metrics-page.js';
import { Metrics } from '../observability/metrics.js';
import { AppIdentity } from './app-identity.js';
import { MetricsSettings } from './app-settings.js';
import { LibraryRoutes } from './library-routes.js';

/** By this the gateway tells the processes behind a balancer apart. It gives nothing else away. */
export const INSTANCE_HEADER = 'waybill-instance';

/** Health and metrics routes. They are not a controller, so that no global guard can lock them. */
@Injectable()
export class Probes implements OnModuleInit, OnApplicationShutdown {
  private metricsServer: Server | undefined;

  constructor(
    private readonly host: HttpAdapterHost,
    private readonly routes: LibraryRoutes,
    private readonly identity: AppIdentity,
    private readonly settings: MetricsSettings,
    private readonly health: Health,
    private readonly metrics: Metrics,
  ) {}

  async onModuleInit(): Promise<void> {
    const { registry } = this.metrics;
    const render = metricsPage(registry, this.identity.name);
    // A script that runs in the service's module has no HTTP server.
    if (!this.host.httpAdapter) return;

    const sendMetrics = async (_: Request, response: Response): Promise<void> => {
      response.type(registry.contentType).send(await render());
    };
    const { HOST, METRICS_PORT } = this.settings;
    this.addHealthRoutes();
    if (!METRICS_PORT) return this.routes.add('get', '/metrics', sendMetrics);
    this.metricsServer = express().get('/metrics', sendMetrics).listen(METRICS_PORT, HOST);
    await once(this.metricsServer, 'listening').catch((cause: Error) => {
      throw new Error(`Cannot listen on METRICS_PORT: ${cause.message}`, { cause });
    });
  }

  onApplicationShutdown(): void {
    this.metricsServer?.close().closeAllConnections();
  }

  private addHealthRoutes(): void {
    const id = randomUUID();
    this.routes.add('get', '/health/live', (_: Request, response: Response) => {
      response.json({ status: 'ok' });
    });
    this.routes.add('get', '/health/ready', async (_: Request, response: Response) => {
      const report = await this.health.report();
      response.set(INSTANCE_HEADER, id);
      response.status(report.status === 'unavailable' ? 503 : 200).json(report);
    });
  }
}
